"""An item's components read as a series: a master, its rules and its overrides. A single event is a series of one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from heapq import merge
from itertools import islice

from reach_connectors.calendars.components import Component, Line
from reach_connectors.calendars.moments import DAY, Form, Length, Moment, day_meant, parse, seconds
from reach_connectors.calendars.rules import MOST_IN_ALL, Rule, Walk
from reach_connectors.calendars.zones import Zones

MOST_RULES = 10
EPOCH = datetime(1970, 1, 1)


def read_form(line: Line, zones: Zones, floating: tzinfo | None = None) -> Form:
    value = line.value.upper().partition(",")[0].partition("/")[0]
    if "T" not in value or (line.parameters.get("VALUE", "").upper() == "DATE" and "T000000" in value):
        return Form(None)
    if value.endswith("Z"):
        return Form(UTC)
    tzid = line.parameters.get("TZID", "")
    return Form(zones.get(tzid), tzid) if tzid else Form(floating or zones.floating)


def read_moments(line: Line, zones: Zones, floating: tzinfo | None = None) -> list[tuple[Moment, Length | None]]:
    """Each value of a property, with its length if it is a period."""
    form = read_form(line, zones, floating)
    found: list[tuple[Moment, Length | None]] = []
    for value in filter(None, line.value.split(",")):
        text, _, end = value.partition("/")
        start = parse(text, form.zone or floating or zones.floating)
        if not end:
            found.append((start if form.zone or line.name != "DTSTART" else form.at(form.wall(start)), None))
        else:
            found.append(
                (start, Length.parse(end) if "P" in end else Length.between(start, parse(end, form.zone or UTC)))
            )
    return found


def read_moment(line: Line, zones: Zones, floating: tzinfo | None = None) -> Moment:
    if not (found := read_moments(line, zones, floating)):
        raise ValueError(f"its {line.name} is empty")
    return found[0][0]


def anchor(component: Component) -> Line | None:
    """The property that a rule repeats: a todo may have no start."""
    return component.line("DTSTART") or (component.line("DUE") if component.name == "VTODO" else None)


@dataclass(frozen=True, slots=True)
class Part:
    """When one component takes place."""

    index: int
    """Among the item's components."""
    start: Moment
    length: Length
    onward: bool = False
    """RANGE=THISANDFUTURE."""


@dataclass(frozen=True, slots=True)
class Instance:
    slot: Moment | None
    """Where the series puts it, whether or not it was moved; None if nothing repeats."""
    start: Moment
    end: Moment
    index: int
    """The component that describes it."""


class Series:
    """Raises ValueError, with a clause for the person, for an item that cannot be read."""

    __slots__ = ("added", "excluded", "excluded_days", "exclusions", "form", "master", "overrides", "twins", "walks")

    def __init__(self, components: list[Component], zones: Zones) -> None:
        ranked = sorted(enumerate(components), key=lambda pair: pair[1].number("SEQUENCE"))
        masters = [(at, component) for at, component in ranked if not component.line("RECURRENCE-ID")]
        changes = [(at, component, line) for at, component in ranked if (line := component.line("RECURRENCE-ID"))]
        self.master = _part(*masters[-1], zones) if masters else None
        source = masters[-1][1] if masters else Component("")
        self.form = read_form(anchor(source) or changes[0][2], zones)
        self.twins = tuple(at for at, other in masters[:-1] if other.number("SEQUENCE") == source.number("SEQUENCE"))
        """Further masters that are no older revision: careless exports give many events one UID."""
        self.walks, self.exclusions = self._walks(source, "RRULE"), self._walks(source, "EXRULE")
        self.added = tuple((self.slot(at), length) for at, length in self._listed(source, "RDATE", zones))
        excluded = [at for at, _ in self._listed(source, "EXDATE", zones)]
        self.excluded = frozenset(seconds(self.slot(at)) for at in excluded) or _NONE
        self.excluded_days = frozenset(at.toordinal() for at in excluded if not isinstance(at, datetime)) or _NONE
        self.overrides: dict[int, tuple[Moment, Part]] = {}
        for at, component, line in changes:
            slot = self.slot(read_moment(line, zones, self.form.zone))
            part = _part(at, component, zones, self.master and replace(self.master, start=slot))
            self.overrides[seconds(slot)] = slot, replace(part, onward="RANGE" in line.parameters)

    @property
    def recurring(self) -> bool:
        return bool(self.walks or self.added or self.overrides)

    def slot(self, moment: Moment) -> Moment:
        """A reference to an instance in the master's terms: programs mix dates and times in one series."""
        if isinstance(moment, datetime):
            return moment if self.form.zone else day_meant(moment)
        clock = self.form.wall(self.master.start if self.master else moment).time()
        return self.form.at(datetime.combine(moment, clock))

    def slots_in(self, line: Line, zones: Zones) -> list[Moment]:
        return [self.slot(moment) for moment, _ in read_moments(line, zones, self.form.zone)]

    def between(self, first: int, last: int, viewer: tzinfo) -> list[Instance]:
        """The instances that overlap a span of seconds, or are a point within it."""
        found = [self._overridden(slot, part) for slot, part in self.overrides.values() if not self.is_excluded(slot)]
        if self.master:
            onward = [(key, part) for key, (_, part) in self.overrides.items() if part.onward]
            margin = DAY + max(
                (abs(seconds(part.start) - key) + part.length.roughly for key, part in onward), default=0
            )
            slots = self._slots(_wall(first - margin - self.master.length.roughly), _wall(last + margin))
            found += [self._regular(slot) for key, slot in slots.items() if key not in self.overrides]
        spans = ((instance, seconds(instance.start, viewer), seconds(instance.end, viewer)) for instance in found)
        return [instance for instance, start, end in spans if start < last and (end > first or start >= first)]

    def instance(self, key: int | None) -> Instance | None:
        """The one whose slot is at these seconds."""
        if key is None or not self.recurring:
            return self._regular(self.master.start) if self.master and key is None and not self.recurring else None
        if key in self.overrides:
            return None if self.is_excluded(self.overrides[key][0]) else self._overridden(*self.overrides[key])
        slot = self._slots(_wall(key - DAY), _wall(key + DAY)).get(key)
        return self._regular(slot) if slot else None

    def __iter__(self) -> Iterator[Instance]:
        """In the order of their slots."""
        listed = [slot for slot, _ in (*self.added, *self.overrides.values())]
        listed += [self.master.start] if self.master else []
        ruled = (map(self.form.at, walk) for walk in self.walks)
        last = None
        for slot in islice(merge(sorted(listed, key=seconds), *ruled, key=seconds), MOST_IN_ALL):
            if (key := seconds(slot)) != last and not self.is_excluded(slot):
                yield self._overridden(*self.overrides[key]) if key in self.overrides else self._regular(slot)
            last = key

    def is_excluded(self, slot: Moment) -> bool:
        if not (self.excluded or self.exclusions):
            return False
        wall = self.form.wall(slot)
        listed = seconds(slot) in self.excluded or wall.toordinal() in self.excluded_days
        return listed or any(walk.between(wall, wall) for walk in self.exclusions)

    def _slots(self, first: datetime, last: datetime) -> dict[int, Moment]:
        slots = [self.form.at(wall) for walk in self.walks for wall in walk.between(first, last)]
        slots += [slot for slot, _ in self.added] + ([self.master.start] if self.master else [])
        return {seconds(slot): slot for slot in slots if not self.is_excluded(slot)}

    def _regular(self, slot: Moment) -> Instance:
        assert self.master
        part, start = self.master, slot
        if earlier := [key for key, (_, other) in self.overrides.items() if other.onward and key < seconds(slot)]:
            origin, part = self.overrides[max(earlier)]
            start = self.form.at(self.form.wall(slot) + (self.form.wall(part.start) - self.form.wall(origin)))
        length = next((length for at, length in self.added if length and at == slot), part.length)
        return Instance(slot if self.recurring else None, start, length.after(start), part.index)

    def _overridden(self, slot: Moment, part: Part) -> Instance:
        return Instance(slot, part.start, part.length.after(part.start), part.index)

    def _walks(self, source: Component, name: str) -> tuple[Walk, ...]:
        rules = dict.fromkeys(line.value for line in source.lines(name) if line.value)
        if len(rules) > MOST_RULES:
            raise ValueError(f"it has more than {MOST_RULES} repeat rules")
        start = self.form.wall(self.master.start) if self.master else EPOCH
        return tuple(Walk(Rule.parse(rule), start, self.form, with_start=name == "RRULE") for rule in rules)

    def _listed(self, source: Component, name: str, zones: Zones) -> list[tuple[Moment, Length | None]]:
        return [found for line in source.lines(name) for found in read_moments(line, zones, self.form.zone)]


_NONE: frozenset[int] = frozenset()


def _wall(at: int) -> datetime:
    return EPOCH + timedelta(seconds=min(max(at, seconds(date(2, 1, 1))), seconds(date(9998, 1, 1))))


def _part(index: int, component: Component, zones: Zones, inherited: Part | None = None) -> Part:
    """An override may leave out what it does not change."""
    if line := anchor(component):
        start = read_moment(line, zones)
    elif inherited:
        start = inherited.start
    else:
        raise ValueError("it has no start")
    zone = start.tzinfo if isinstance(start, datetime) else None
    if end := component.line("DUE" if component.name == "VTODO" else "DTEND"):
        length = Length.between(start, read_moment(end, zones, zone))
    elif duration := component.line("DURATION"):
        length = Length.parse(duration.value)
    else:
        length = inherited.length if inherited and not line else Length()
    if component.name == "VEVENT":
        if zone and length.roughly < 0:
            raise ValueError("it ends before it starts")
        if not zone and length.roughly < DAY:
            length = Length(1)
    return Part(index, start, length)
