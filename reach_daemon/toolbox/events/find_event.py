"""The `find_event` tool, which answers a question such as "meeting with Steve this week" with yes, no or details."""

from dataclasses import dataclass, replace

from pydantic import Field

from reach_connectors.calendars.model import Occurrence
from reach_daemon.gateway.tools.definition import Arguments, ToolOutput
from reach_daemon.sources.availability import instant, to_event
from reach_daemon.toolbox.events.formatting import describe_event
from reach_daemon.toolbox.events.search import AHEAD, EventMatches, search_events, with_noun
from reach_daemon.toolbox.events.selection import EventFinder, one_per_event
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.text_overlap import HAN
from reach_daemon.toolbox.title_matching import best_matches
from reach_daemon.wire.days import Agenda, Event

TO_COME = 3
"""How many occurrences of a series are given when the question has no end."""
MAX_LISTED = 50
MAX_UNTRANSLATED = 12


class FindEvent(Arguments):
    event: str = Field(min_length=1, max_length=2000)
    on: str | None = None


@dataclass(frozen=True)
class FindEventTool:
    finder: EventFinder

    async def find(self, asked: FindEvent) -> ToolOutput:
        periods = self.finder.periods(asked.on)
        if not periods and (known := await self.finder.calendars.find(asked.event)):
            return ToolOutput(self._fact(known), Agenda(events=await self._shown([known])))
        results = await self.finder.search(asked.event, periods, AHEAD)
        lead = ""
        if (named := vocabulary.NAMED_CALENDAR.search(asked.event)) and not any(each.events for each in results):
            lead = f'Nothing matches in a calendar called "{named["name"]}". In all calendars: '
            results = await self.finder.search(asked.event.replace(named[0], " events "), periods, AHEAD)
        answers = [self._answer(found) for found in results]
        events = list(dict.fromkeys(event for _, events in answers for event in events))
        summary = lead + " ".join(sentence for sentence, _ in answers)
        if len(results) == 1 and not events:
            summary += await self._similar_name_hint(results[0]) or await self._other_time_hint(results[0])
        span = results[0].span
        if span.problems and all(events for _, events in answers):
            summary += f" Events may be missing: {span.unread} could not be read in full."
        shown = await self._shown(events[:MAX_LISTED])
        agenda = Agenda(events=shown, problems=span.problems, complete=span.complete)
        return ToolOutput(summary, agenda, truncated=len(events) > MAX_LISTED)

    async def _shown(self, events: list[Occurrence]) -> list[Event]:
        """Convert events to the API's shape. The first has its whole description."""
        return [to_event(each) for each in [*await self.finder.calendars.with_descriptions(events[:1]), *events[1:]]]

    async def _similar_name_hint(self, found: EventMatches) -> str:
        """A sentence on the next event with someone whose name is nearly the one asked for: Steven, for Steve."""
        name = found.reference.people
        if not name or found.reference.words:
            return ""
        loose = replace(found.reference, words=name, people="", time="", position="next", count=1)
        other = await search_events(self.finder.calendars, self.finder.clock.now(), loose, found.periods, AHEAD)
        return f" The nearest: {self._fact(other.events[0])}" if other.events and not other.unmatched else ""

    async def _other_time_hint(self, found: EventMatches) -> str:
        """A sentence on the next event that has the words, when none has them at the time that was asked about."""
        if not (found.periods and found.reference.subject):
            return ""
        untimed = replace(found.reference, time="", dated=False, position="next", count=1)
        other = await search_events(self.finder.calendars, self.finder.clock.now(), untimed, [], AHEAD)
        return f" At another time: {self._fact(other.events[0])}" if other.events and not other.unmatched else ""

    def _answer(self, found: EventMatches) -> tuple[str, list[Occurrence]]:
        """The answer in words, and the events that it is about."""
        reference, events = found.reference, found.events
        asked = f'"{reference.text[:200]}"' + (f" ({found.where.strip()})" if found.where else "")
        if not events and found.span.problems:
            unread = f"{found.span.unread} could not be read in full"
            return f"Reach cannot tell: {unread}, and nothing that was read matches {asked}.", []
        if not events and (untranslated := _in_another_script(found)):
            return (
                f"No title has the words of {asked}, but Reach does not translate. It may be one of these.",
                untranslated,
            )
        if not events:
            return f"No, nothing in your calendar matches {asked}.", []
        if not (reference.subject or reference.position or found.periods or found.many):
            events = with_noun(events, reference.nouns)
        upcoming = [each for each in events if not self._is_over(each)]
        if found.unmatched:
            nearest = (upcoming or events[::-1])[0]
            return f"Nothing matches {asked} exactly. The nearest: {self._fact(nearest)}", [nearest]
        if reference.position:
            return " ".join(map(self._fact, events[:TO_COME])), events
        if not found.bounded and not upcoming:
            return f"Nothing that matches {asked} is coming up. The last one: {self._fact(events[-1])}", events[-1:]
        if found.bounded:
            count = len(events)
        else:
            firsts = one_per_event(upcoming)
            count, shown = len(firsts), {*firsts, *upcoming[:TO_COME]}
            events = [each for each in upcoming if each in shown]
        if count == 1:
            return f"Yes: {self._fact(events[0])}", events
        exact = best_matches(events, reference.words) if reference.words else []
        lead = "The first" if not exact or exact[0] is events[0] else "The best match"
        return f"Yes: {count} events match {asked}. {lead}: {self._fact((exact or events)[0])}", events

    def _fact(self, event: Occurrence) -> str:
        return describe_event(to_event(event), over=self._is_over(event))

    def _is_over(self, event: Occurrence) -> bool:
        return instant(event.end, self.finder.clock.zone) <= self.finder.clock.now()


def _in_another_script(found: EventMatches) -> list[Occurrence]:
    """The events of a short period whose titles cannot be compared with Chinese words, because they have none."""
    if not (found.periods and HAN.search(found.reference.words)):
        return []
    events = [each for each in found.span.occurrences if not HAN.search(each.title)]
    return events if len(events) <= MAX_UNTRANSLATED else []
