"""Reminders: set through the gateway, and rung once, late rather than never."""

import json
import re
from datetime import datetime, timedelta

from pydantic import Field

from reach_connectors.patches import Patch, Writable
from reach_daemon.clock import Clock
from reach_daemon.config.settings import Me
from reach_daemon.errors import InvalidArguments
from reach_daemon.gateway.tool import Arguments, Tool, WriteTool
from reach_daemon.routines.notifying.outbox import Outbox
from reach_daemon.routines.records import RecordSource
from reach_daemon.store.database import new_id
from reach_daemon.store.feed import Feed
from reach_daemon.store.plans import Plan
from reach_daemon.store.reminders import ReminderStore
from reach_daemon.toolbox.matching import pick
from reach_daemon.toolbox.times import asking, spell
from reach_daemon.wire.runs import Reminder, Update
from reach_schedules.driver import Driver
from reach_schedules.reading import read_moment

SOURCE = "reminders:all"
SHOWN_AFTER_RINGING = timedelta(days=7)
LATE_SECONDS = 120
SHORTEST_ID = 4  # a shorter beginning of one may be meant as a word


class Remind(Arguments):
    text: str = Field(min_length=1, max_length=2000)
    when: str = Field(min_length=1, max_length=200)


class Reminders:
    def __init__(self, store: ReminderStore, outbox: Outbox, feed: Feed, me: Me, clock: Clock) -> None:
        self._store = store
        self._outbox = outbox
        self._feed = feed
        self._me = me
        self._clock = clock
        self._driver = Driver(self.check)
        self.run = self._driver.run

    def tool(self) -> Tool:
        return WriteTool("remind", "Send one reminder at a time of day.", Remind, self._plan)

    def writable(self, source: str) -> Writable:
        return RecordSource("reminder", self._read, self._put)

    async def listed(self) -> list[Reminder]:
        return await self._store.listed(self._clock.now() - SHOWN_AFTER_RINGING)

    async def snooze(self, which: str, when: str) -> Reminder:
        later = (await self._find(which)).model_copy(update={"due": self._moment(when), "fired": None})
        await self._store.save(later)
        self._driver.wake()
        return later

    async def cancel(self, which: str) -> Reminder:
        reminder = await self._find(which)
        await self._store.delete(reminder.id)
        return reminder

    async def check(self) -> datetime | None:
        """Ring those that are due. Returns when the next one is."""
        while (reminder := await self._store.first_waiting()) and reminder.due.timestamp() <= self._now():
            late = self._now() - reminder.due.timestamp() > LATE_SECONDS
            async with self._store.together():
                if await self._store.get(reminder.id) == reminder:  # not snoozed or cancelled this very moment
                    await self._store.save(reminder.model_copy(update={"fired": self._clock.now()}))
                    body = f"{reminder.text}\n(due {spell(reminder.due)})" if late else reminder.text
                    await self._outbox.post("Reminder", body, urgent=not late)
                    await self._feed.publish(Update(kind="reminder", data=reminder.as_json()))
        return reminder.due if reminder else None

    async def _plan(self, arguments: Remind) -> Plan:
        due = self._moment(arguments.when)
        return Plan(
            summary=f'Set a reminder for {spell(due)}: "{arguments.text}".',
            before=None,
            after=f"{spell(due)}: {arguments.text}",
            patches=[Patch(SOURCE, new_id(), None, _stored(arguments.text, due))],
            target="reminders",
            pinned={"text": arguments.text, "when": due.isoformat()},
            beyond_undo="A notification that has gone out stays where it is.",
        )

    def _moment(self, when: str) -> datetime:
        if re.search(r"\b(?:every|each|hourly|daily|weekly|monthly|weekdays)\b|每", when.lower()):
            raise InvalidArguments(f'A reminder rings once. For "{when}", use add_job.')
        with asking():
            due = self._clock.at(read_moment(when, self._clock.now(), self._me.work_hours.start).timestamp())
        if due.timestamp() < self._now() - LATE_SECONDS:
            raise InvalidArguments(f"{spell(due)} has passed. Give a later time.")
        return due

    async def _find(self, which: str) -> Reminder:
        listed = await self.listed()
        begun = [each for each in listed if len(which) >= SHORTEST_ID and each.id.startswith(which)]
        return begun[0] if len(begun) == 1 else pick(listed, which, "reminder", _described)

    async def _read(self, key: str) -> str | None:
        reminder = await self._store.get(key)
        return _stored(reminder.text, reminder.due) if reminder else None

    async def _put(self, key: str, stored: str | None) -> None:
        if stored is None:
            await self._store.delete(key)
        else:
            await self._store.save(Reminder(id=key, **json.loads(stored)))
            self._driver.wake()

    def _now(self) -> float:
        return self._clock.now().timestamp()


def _stored(text: str, due: datetime) -> str:
    return json.dumps({"text": text, "due": int(due.timestamp())})


def _described(reminder: Reminder) -> str:
    return f'"{reminder.text}" ({reminder.id}, {spell(reminder.due)})'
