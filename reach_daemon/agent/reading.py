"""The further reads that a result plainly needs. Code makes them, which saves the model a step."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from reach_daemon.agent import evidence
from reach_daemon.agent.evidence import Passage
from reach_daemon.agent.memory import Memory
from reach_daemon.agent.request import Request, pattern
from reach_daemon.agent.words import cover, shared
from reach_daemon.models.protocol import Call
from reach_daemon.wire.calls import Result

Look = Callable[[str, dict[str, Any]], Awaitable[Result]]

NOTES_READ = 3
LINES_AROUND = 25
TASKS = pattern(r"to.?dos?\b|task|due|deadline|done|finish|待办|任务|截止|[逾过到]期")


@dataclass(frozen=True)
class Reading:
    look: Look
    other_words: Callable[[str], Awaitable[str]]
    memory: Memory
    question: str
    room: int
    one_shot: bool
    """True if the model gets no further step in which to look elsewhere."""

    async def completed(self, call: Call, result: Result) -> tuple[Call, Result]:
        """The call that answers the question, which may be another, and its whole result."""
        if result.error:
            return call, result
        if call.name == "find_event" and self.one_shot and not _data(result).get("events"):
            elsewhere = await self._todo(call.arguments["event"]) or await self._day(call.arguments.get("on"))
            return elsewhere or await self._notes() or (call, result)
        if call.name == "search_notes":
            result = await self._with_passages(result, call.arguments["query"])
            if not (self.one_shot and self._thin(result)):
                return call, result
            return await self._todo(self.question) or await self._event() or await self._reworded(call, result)
        day = call.arguments.get("when") or call.arguments.get("due")
        if day and (call.name == "free_slots" or (call.name == "list_todos" and not TASKS.search(self.question))):
            agenda = _data(await self.look("agenda", {"when": day}))
            return call, _with(result, events=agenda.get("events", []), conflicts=agenda.get("conflicts", []))
        return call, result

    async def _todo(self, words: str) -> tuple[Call, Result] | None:
        if not TASKS.search(self.question):
            return None
        result = await self.look("list_todos", {})
        todos = [todo for todo in _data(result).get("todos", [])[:1000] if shared(words, todo["title"])]
        fitting = _with(result, todos=todos).model_copy(update={"summary": "Among your open todos:"})
        return (Call("list_todos"), fitting) if todos else None

    async def _day(self, day: str | None) -> tuple[Call, Result] | None:
        """The day's events, where the question is about the person's own day."""
        if not (day and Request(self.question).personal):
            return None
        call = Call("agenda", {"when": day})
        return call, await self.look(call.name, call.arguments)

    async def _event(self) -> tuple[Call, Result] | None:
        call = Call("find_event", {"event": self.question})
        result = await self.look(call.name, call.arguments)
        return (call, result) if _data(result).get("events") else None

    async def _notes(self) -> tuple[Call, Result] | None:
        call = Call("search_notes", {"query": self.question})
        result = await self.look(call.name, call.arguments)
        result = result if result.error else await self._with_passages(result, self.question)
        if not result.error and self._thin(result):
            call, result = await self._reworded(call, result)
        return (call, result) if _data(result).get("passages") else None

    def _thin(self, result: Result) -> bool:
        found = " ".join(f"{each['path']} {each['text']}" for each in _data(result)["passages"])
        return cover(self.question, found) <= 0.5

    async def _reworded(self, call: Call, result: Result) -> tuple[Call, Result]:
        """The search again, with the model's other words for the question."""
        if not (words := await self.other_words(self.question)):
            return call, result
        query = f"{call.arguments['query']} {words}"
        wider = await self.look(call.name, {"query": query})
        if wider.error:
            return call, result
        return Call(call.name, {"query": query}), _with(await self._with_passages(wider, query), other_words=words)

    async def _with_passages(self, result: Result, query: str) -> Result:
        """A search with the lines around its best hits, and what the person has said on the matter."""
        known = [*await self.memory.facts_for(self.question), *await self.memory.said(self.question)]
        passages = [Passage(text=text) for text in known if self.question not in text]
        hits = _data(result).get("hits", [])[:NOTES_READ]
        hits = [hit for hit in hits if hit["score"] * 2 >= hits[0]["score"]]
        for rank, hit in enumerate(hits):
            first = max(1, hit["line"] - LINES_AROUND)
            note = _data(await self.look("read_note", {"path": hit["file"] or hit["path"], "line": first}))
            lines = enumerate(note["text"].split("\n"), first) if "text" in note else [(hit["line"], hit["snippet"])]
            near = [Passage(path=hit["path"], line=number, text=text) for number, text in lines if text.strip()]
            share = (0.9 if len(hits) == 1 else 0.6) if rank == 0 else 0.15
            passages += evidence.choose_lines(near[: 2 * LINES_AROUND], query, hit["line"], int(self.room * share))
        return _with(result, passages=[passage.as_json() for passage in passages])


def _data(result: Result) -> dict[str, Any]:
    return result.data or {}


def _with(result: Result, **data: Any) -> Result:
    return result.model_copy(update={"data": _data(result) | data})
