"""The model's part of a briefing: an overview, summaries and suggested action items, all after the facts are out."""

import asyncio
import hashlib
import logging
import re
from datetime import date
from typing import NamedTuple

from reach_daemon.errors import ReachError
from reach_daemon.models.client import ModelClient
from reach_daemon.routines.briefing.plain_text import format_hours
from reach_daemon.sources.combined import Sources
from reach_daemon.store.summary_cache import SummaryCache
from reach_daemon.store.update_feed import UpdateFeed
from reach_daemon.wire.days import Briefing, Meeting
from reach_daemon.wire.runs import Update

log = logging.getLogger(__name__)

OVERVIEW = "Tell the person about their day in two short sentences, starting with 'You have'. Use only these facts."
SUMMARY = "Summarise these meeting notes in two short sentences, in their language. Use only what they say."
REPLY_TOKENS = 90
LONGEST_NOTES = 3000
MOST_MEETINGS = 6


class SummaryRequest(NamedTuple):
    instruction: str
    text: str

    def key(self) -> str:
        """Return the cache key of this request."""
        return hashlib.sha256(repr(self).encode()).hexdigest()


class Summarizer:
    """Has the model write a briefing's overview and meeting summaries in the background.

    Each summary is cached under the text that it was written from, so it is dropped when that text changes.
    """

    def __init__(self, model: ModelClient, sources: Sources, store: SummaryCache, feed: UpdateFeed) -> None:
        self._model = model
        self._notes = sources.notes
        self._minutes = sources.minutes
        self._store = store
        self._feed = feed
        self._writing: dict[date, asyncio.Task[None]] = {}

    def start(self, facts: Briefing) -> None:
        """Start writing the summaries for a briefing, unless those of its day are already being written."""
        if facts.date not in self._writing:
            self._writing[facts.date] = asyncio.create_task(self._write_all(facts))

    async def wait_for(self, day: date) -> None:
        """Wait until the summaries of a day are no longer being written."""
        if day in self._writing:
            await asyncio.wait([self._writing[day]])

    async def close(self) -> None:
        tasks = list(self._writing.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def add_summaries(self, facts: Briefing) -> Briefing:
        """Return the briefing with the summaries and suggestions that have been written so far."""
        if self._model.name is None:
            return facts
        meetings = list(facts.meetings)
        for place, meeting in enumerate(meetings[:MOST_MEETINGS]):
            summary = await self._store.get((await self._summary(meeting)).key()) or meeting.summary
            meetings[place] = (await self._minutes.with_suggestions(meeting)).model_copy(update={"summary": summary})
        mine = [item for meeting in meetings for item in meeting.action_items if item.mine]
        overview = await self._store.get(_overview(facts).key()) or None
        writing = facts.date in self._writing
        written = {"meetings": meetings, "action_items": mine, "overview": overview, "writing": writing}
        return facts.model_copy(update=written)

    async def _write_all(self, facts: Briefing) -> None:
        try:
            if not await self._model.available():
                return
            if facts.complete and (facts.events or facts.todos):
                await self._write(_overview(facts))
            for meeting in facts.meetings[:MOST_MEETINGS]:
                await self._write(await self._summary(meeting))
            for meeting in facts.meetings[:MOST_MEETINGS]:
                await self._minutes.suggest(meeting, self._model)
        except ReachError as error:
            log.warning("The briefing goes without the model: %s", error)
        except Exception:
            log.exception("The briefing's prose failed")
        finally:
            del self._writing[facts.date]
        await self._feed.publish(Update(kind="briefing", data={"date": facts.date.isoformat()}))

    async def _write(self, request: SummaryRequest) -> None:
        if await self._store.get(request.key()) is None:
            written = await self._model.write(*request, REPLY_TOKENS)
            await self._store.put(request.key(), grounded_sentences(written, request.text))

    async def _summary(self, meeting: Meeting) -> SummaryRequest:
        return SummaryRequest(SUMMARY, (await self._notes.meeting_text(meeting))[:LONGEST_NOTES])


def grounded_sentences(written: str, source: str) -> str:
    """Keep up to three whole sentences of a summary, stopping at one with a time or number that the source lacks."""
    known, kept = _figures(source), []
    for sentence in re.findall(r".+?(?:[.!?](?=\s|$)|[。！？])", " ".join(written.split())):
        if not _figures(sentence) <= known:
            break
        kept.append(sentence)
    return "".join(kept[:3])


def _figures(text: str) -> set[str]:
    return {figure.lstrip("0") for figure in re.findall(r"\d+(?::\d\d)?", text)}


def _overview(facts: Briefing) -> SummaryRequest:
    events = [event for event in facts.events if not event.declined]
    lines = [f"Events: {len(events)}."]
    lines += [f"- {event.title}, {format_hours(event, facts.date)}" for event in events[:10]]
    lines += [f"Clash: {first.title} and {second.title}." for first, second in (c.events for c in facts.conflicts[:3])]
    lines += [f"Top todo: {todo.title} ({todo.reason})." for todo in facts.todos[:1]]
    return SummaryRequest(OVERVIEW, "\n".join(line[:200] for line in lines))
