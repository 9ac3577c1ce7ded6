"""The routine that prepares the person for a meeting shortly before it begins."""

from datetime import datetime, timedelta

from reach_connectors.calendars.model import Occurrence
from reach_connectors.notes.tokenizer import key_terms
from reach_daemon.clock import Clock
from reach_daemon.routines.briefing.plain_text import format_hours
from reach_daemon.routines.builtin.calendar_watches import LOOK_AGAIN, UpcomingEvents
from reach_daemon.routines.jobs.definition import JobContext, JobReport
from reach_daemon.routines.report_text import format_sections
from reach_daemon.sources.availability import instant, to_event
from reach_daemon.sources.combined import Sources
from reach_daemon.store.jobs import JobStore

MEETINGS = "meeting-prep"
RELATED_NOTES = 3
MINUTES_LOOKED_BACK = timedelta(days=60)


class MeetingPreparation:
    """Shortly before an event, gathers the notes and the open actions that go with it."""

    def __init__(self, sources: Sources, store: JobStore, minutes: int, clock: Clock) -> None:
        self._sources = sources
        self._store = store
        self._lead = timedelta(minutes=minutes)
        self._clock = clock
        self._ahead = UpcomingEvents(sources, self._lead + 2 * LOOK_AGAIN, clock)
        self._events: list[Occurrence] = []

    async def ready(self) -> bool:
        """Whether an event starts soon that has not been prepared."""
        return bool(await self._starting_soon())

    async def work(self, context: JobContext) -> JobReport:
        near = await self._starting_soon()
        await self._store.mark_seen(MEETINGS, near, self._clock.now())
        texts = {each.title: text for each in near.values() if (text := await self._prepare(each, context))}
        if not texts:
            return JobReport("No event is near that has notes or open actions.", quiet=True)
        return JobReport("\n\n".join(texts.values()), title=f"Soon: {', '.join(texts)}")

    async def _starting_soon(self) -> dict[str, Occurrence]:
        """Return the unprepared events that begin within the lead time. Once one has begun, it is too late."""
        if self._ahead.outdated:
            self._events, _ = await self._ahead.read()
        now = instant(self._clock.now(), self._clock.zone)
        near = {
            f"{each.id}@{each.start.timestamp():.0f}": each
            for each in self._events
            if each.busy and isinstance(each.start, datetime) and now < each.start <= now + self._lead
        }
        seen = await self._store.seen(MEETINGS) if near else set()
        return {key: each for key, each in near.items() if key not in seen}

    async def _prepare(self, event: Occurrence, context: JobContext) -> str:
        notes = self._sources.notes
        hits = (await notes.search(event.title, RELATED_NOTES)).hits
        paths, words = {hit.path for hit in hits}, _words(event.title)
        todos = (await self._sources.todos.read())[0]
        related = [t for t in todos if not t.done and (t.path in paths or (words and words <= _words(t.title)))]
        listed, done = {(t.path, t.line) for t in todos}, [_words(t.title) for t in todos]
        actions = [
            item
            for meeting in await notes.meetings(context.day - MINUTES_LOOKED_BACK, context.day)
            for item in meeting.action_items
            if meeting.path in paths and (item.path, item.line) not in listed and _words(item.text) not in done
        ]
        text = format_sections(
            {
                "Notes": [f"{hit.title} ({hit.path}:{hit.line}): {hit.snippet}" for hit in hits],
                "Open actions": [
                    *(todo.title for todo in related),
                    *(f"{'You' if a.mine else a.owner}: {a.text} ({a.path}:{a.line})" for a in actions),
                ],
            }
        )
        where = f" ({event.location})" if event.location else ""
        return (
            text
            and f"{format_hours(to_event(event), context.day)}  {' '.join((event.title + where).split())}\n\n{text}"
        )


def _words(text: str) -> set[str]:
    return set(key_terms(text))
