"""Gathers the open tasks that the person and others owe each other, from minutes and todos, each task once."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from reach_connectors.todos.model import Todo
from reach_daemon.sources.minutes import Minutes
from reach_daemon.toolbox.meetings.people import fits, name_words, split_names
from reach_daemon.toolbox.notes.action_items import SAME_TASK, as_task, task_words
from reach_daemon.toolbox.todos.due_periods import day_of
from reach_daemon.wire.days import ActionItem, Commitment

MINUTES_BACK = timedelta(days=90)
"""Older minutes are left out unless they are asked for, since few people go back to tick off what was done."""

Words = frozenset[str]


@dataclass
class OpenTask:
    """A task with all the places where it is written. Minutes often carry one over, and a todo may repeat it."""

    title: str
    mine: bool
    owner: str | None
    due: datetime | date | None
    mentions: list[tuple[Minutes, ActionItem]] = field(default_factory=list)
    """Oldest first."""
    todo: Todo | None = None

    @property
    def id(self) -> str:
        if self.todo:
            return self.todo.id
        key = name_words(self.owner or ""), sorted(task_words(self.title)), self.mentions[0][0].meeting.date
        return hashlib.sha256(repr(key).encode()).hexdigest()[:8]

    def as_commitment(self, today: date) -> Commitment:
        days = [minutes.meeting.date for minutes, _ in self.mentions]
        since = min(filter(None, [*days, self.todo.created if self.todo else None]), default=None)
        place: dict[str, object] = {}
        if self.mentions:
            minutes, item = self.mentions[-1]
            place = {"path": item.path, "line": item.line, "file": minutes.file, "source": minutes.meeting.title}
        elif todo := self.todo:
            place = {"path": todo.path, "line": todo.line, "file": todo.file, "source": todo.source}
        facts = {
            "id": self.id,
            "text": self.title,
            "owner": self.owner,
            "since": since,
            "days": since and max((today - since).days, 0),
            "due": self.due,
            "overdue": bool(self.due and day_of(self.due) < today),
            "todo": self.todo and self.todo.id,
            "suggested": not self.todo and all(item.suggested for _, item in self.mentions),
        }
        return Commitment.model_validate(facts | place)


def open_tasks(minutes: list[Minutes], todos: list[Todo], now: datetime) -> list[OpenTask]:
    """Return the open action items of some minutes, which come oldest first, and the open todos. Blocks.

    An item is closed if later minutes or a todo have the same task as done.
    """
    index = _TaskIndex()
    for each in minutes:
        for text in each.finished:
            index.close(task_words(text), each)
        for item in each.meeting.action_items:
            task = as_task(item, each.meeting.date, now.tzinfo)
            index.mention(OpenTask(task.title, item.mine, item.owner, task.due, [(each, item)]))
    places = {(minutes.file, item.line): task for task in index.tasks.values() for minutes, item in task.mentions}
    alone = []
    for todo in sorted(todos, key=lambda todo: todo.done):
        title = todo.label or todo.title
        own = OpenTask(title, not todo.waiting, todo.waiting_on or None, todo.due, todo=todo)
        twin = places.get((todo.file, todo.line or 0))
        same = twin or index.find(own)
        if same and todo.done:
            if not same.todo and (todo.completed or date.max) >= same.mentions[-1][0].meeting.date:
                index.remove(same)
        elif same and (twin or not same.todo):
            same.todo, same.due = todo, todo.due or same.due
            if same.mine and todo.waiting:
                same.mine, same.owner = False, own.owner
            if twin and todo.due:
                same.title = same.title.partition("📅")[0].strip() or same.title
        elif not todo.done:
            alone.append(own)
    return [*index.tasks.values(), *alone]


def in_order(tasks: Iterable[OpenTask], today: date) -> list[Commitment]:
    """The tasks as commitments: the overdue first, and then the oldest."""
    found = (task.as_commitment(today) for task in tasks)
    return sorted(found, key=lambda each: (not each.overdue, each.since or date.max))


class _TaskIndex:
    """The action items so far, which can be looked up by their words."""

    def __init__(self) -> None:
        self.tasks: dict[int, OpenTask] = {}
        self._words: dict[int, Words] = {}
        self._by_word: defaultdict[str, list[int]] = defaultdict(list)

    def mention(self, task: OpenTask) -> None:
        same = self.find(task)
        if same and same.mentions[-1][0] is not task.mentions[0][0]:
            same.mentions += task.mentions
            same.due = task.due or same.due
            return
        number = len(self._words)
        self.tasks[number], self._words[number] = task, task_words(task.title)
        for word in self._words[number]:
            self._by_word[word].append(number)

    def find(self, task: OpenTask) -> OpenTask | None:
        """The item that is the same task, owed by the same person."""
        words = task_words(task.title)
        for number in self._sharing(words):
            other = self.tasks[number]
            wordings = self._words[number], task_words(other.mentions[-1][1].text)
            if other.mine == task.mine and (task.mine or _same_owner(task.owner, other.owner)):
                names = frozenset() if task.mine else task_words(f"{other.owner} waiting wait on from")
                if any(_alike(words - names, each - names) for each in wordings):
                    return other
        return None

    def close(self, words: Words, minutes: Minutes) -> None:
        """Remove the earlier items that a finished line repeats, with their owner."""
        for number in self._sharing(words):
            task, own = self.tasks[number], self._words[number]
            owned = task.mine or not words.isdisjoint(task_words(task.owner or ""))
            if len(own) > 1 and own <= words and owned and task.mentions[-1][0] is not minutes:
                del self.tasks[number]

    def remove(self, task: OpenTask) -> None:
        self.tasks = {number: each for number, each in self.tasks.items() if each is not task}

    def _sharing(self, words: Words) -> list[int]:
        return sorted({number for word in words for number in self._by_word.get(word, ()) if number in self.tasks})


def _alike(one: Words, other: Words) -> bool:
    return bool(one) and len(one & other) >= SAME_TASK * len(one | other)


def _same_owner(one: str | None, other: str | None) -> bool:
    return any(fits(a, b) for a in split_names(one) for b in split_names(other))
