"""Reads who organises and who attends an event, and what each has answered."""

from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote, unquote

from reach_connectors.calendars.ical.components import Component, ContentLine
from reach_connectors.calendars.model import Answer, Participant, Role

ANSWERS: dict[str, Answer] = {
    "ACCEPTED": "accepted",
    "TENTATIVE": "tentative",
    "DECLINED": "declined",
    "DELEGATED": "declined",
}
ROLES: dict[str, Role] = {"CHAIR": "chair", "OPT-PARTICIPANT": "optional", "NON-PARTICIPANT": "informed"}


@dataclass(frozen=True, slots=True)
class Attendance:
    """The people of one component, as the person sees them. `Occurrence` describes the fields."""

    organizer: Participant | None = None
    participants: tuple[Participant, ...] = ()
    attendees: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    own: bool = True
    response: Answer | None = None


NOBODY = Attendance()


def read_attendance(component: Component, emails: frozenset[str]) -> Attendance:
    """Read a component's people. `emails` are the person's own addresses."""
    lines = component.lines("ORGANIZER", "ATTENDEE")
    if not lines:
        return NOBODY
    return _attendance(tuple((line.name == "ORGANIZER", read_participant(line, emails)) for line in lines))


def read_participant(line: ContentLine, emails: frozenset[str]) -> Participant:
    """Read an ORGANIZER or ATTENDEE line. iCloud writes an opaque value, and the address as a parameter."""
    value, email = plain_address(line.value), parameter(line, "EMAIL").lower()
    resource = parameter(line, "CUTYPE").upper() in ("ROOM", "RESOURCE")
    if line.name == "ORGANIZER":
        answer, role = ANSWERS["ACCEPTED"], ROLES["CHAIR"]
    else:
        answer = ANSWERS.get(parameter(line, "PARTSTAT").upper(), "needs-action")
        role = "resource" if resource else ROLES.get(parameter(line, "ROLE").upper(), "required")
    address = email if email and "@" not in value else value
    me, by_server = bool({value, email} & emails), parameter(line, "SCHEDULE-AGENT").upper() in ("", "SERVER")
    return _shared(Participant(address, parameter(line, "CN").strip(), answer, role, me, by_server))


def plain_address(value: str) -> str:
    """Return a calendar user's address in lower case, without `mailto:`."""
    return unquote(value[7:] if value.lower().startswith("mailto:") else value).strip().lower()


def calendar_address(email: str) -> str:
    """Write an e-mail address as the value of an ORGANIZER or ATTENDEE."""
    return "mailto:" + quote(email, safe="@+'!$*=")


def parameter(line: ContentLine, name: str) -> str:
    """Return a line's parameter, or "" if its parameters are malformed: a garbled attendee must not hide an event."""
    try:
        return line.parameters.get(name, "")
    except ValueError:
        return ""


@lru_cache(maxsize=4096)
def _shared(participant: Participant) -> Participant:
    """Return one object for equal participants, since the same people fill thousands of events."""
    return participant


@lru_cache(maxsize=256)
def _attendance(people: tuple[tuple[bool, Participant], ...]) -> Attendance:
    organizer = next((each for organises, each in people if organises), None)
    invited = tuple(dict.fromkeys(each for organises, each in people if not organises))
    # Google names the calendar itself as the organiser of what its owner puts there.
    own = not organizer or organizer.me or organizer.address.endswith("@group.calendar.google.com")
    others = [each for organises, each in people if not each.me and not (own and organises)]
    # Of a person who is invited under two addresses, the answer counts that was given.
    answers = {each.answer for each in invited if each.me}
    order: tuple[Answer, ...] = ("declined", "tentative", *(() if own else ("accepted", "needs-action")))
    return Attendance(
        organizer,
        invited,
        attendees=tuple(dict.fromkeys(each.address for each in others)),
        names=tuple(dict.fromkeys(each.name for each in others if each.name)),
        own=own,
        response=next((answer for answer in order if answer in answers), None),
    )
