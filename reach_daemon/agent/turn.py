"""One turn of a conversation: what it works with, what it has done so far, and how it ends."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from reach_daemon.agent.memory import Memory
from reach_daemon.agent.request import Request
from reach_daemon.clock import Clock
from reach_daemon.gateway.calls import Gateway
from reach_daemon.gateway.inbox import Inbox
from reach_daemon.gateway.tool import Caller
from reach_daemon.models.access import ModelAccess
from reach_daemon.store.conversations import ConversationStore, Entry, Thread
from reach_daemon.store.runs import RunStore
from reach_daemon.wire.base import Error
from reach_daemon.wire.calls import Proposal
from reach_daemon.wire.chat import Citation, Progress
from reach_daemon.wire.runs import Run

Tell = Callable[[Progress], None]


@dataclass(frozen=True)
class Parts:
    conversations: ConversationStore
    memory: Memory
    runs: RunStore
    gateway: Gateway
    inbox: Inbox
    model: ModelAccess
    clock: Clock


@dataclass(frozen=True)
class Ending:
    text: str
    seen: str = ""
    """The model's own words in it."""
    citations: list[Citation] = field(default_factory=list)
    failed: bool = False
    error: Error | None = None


class Errand(Request):
    """A request to an agent. Its prompt may tell it to act on a question, such as by handing it over to a person."""

    only_asks = False


@dataclass
class Turn:
    thread: Thread
    run: Run
    text: str
    listener: Tell
    last_result: str = ""
    about: Proposal | None = None
    """The proposal that the text answers, if it came through the inbox."""
    earlier: list[Entry] = field(default_factory=list)
    """The turns before this one that are not folded."""
    entries: list[Entry] = field(default_factory=list)
    replayed: set[int] = field(default_factory=set)
    """For a turn that is taken up again when a result arrives, the stored entries that `entries` stands for."""
    summarised: bool = False

    @cached_property
    def request(self) -> Request:
        return (Errand if self.role else Request)(self.text)

    @property
    def role(self) -> str:
        """The prompt of an agent that runs as a tool."""
        return self.thread.assignment.role if self.thread.assignment else ""

    @cached_property
    def caller(self) -> Caller:
        job = self.thread.assignment
        name, tools = (job.caller, job.tools) if job else ("chat", None)
        caller = Caller.restored(job.identity if job else {})
        caller = replace(caller, name=name, reason=self.request.head[:200], tools=tools)
        return replace(caller, request_id=self.run.request_id, run=self.run.id, conversation=self.thread.id)

    @property
    def calls(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.role == "tool"]

    @property
    def previous(self) -> list[Entry]:
        """The entries of the turn before."""
        starts = [index for index, entry in enumerate(self.earlier) if entry.role == "user"]
        return self.earlier[starts[-1] :] if starts else []

    @property
    def material(self) -> str:
        """What this turn has read besides the request, or points back to, and so may copy from."""
        entries = self.previous * self.request.points_to_several + self.calls
        read = [entry.seen for entry in entries if has_read(entry)]
        return "\n".join([self.request.material, *read]).strip()

    def tell(self, kind: Any, **fields: Any) -> None:
        self.listener(Progress(kind=kind, conversation=self.thread.id, run=self.run.id, **fields))


def has_read(entry: Entry) -> bool:
    return bool(entry.result and not entry.result.error and not has_written(entry))


def has_written(entry: Entry) -> bool:
    """Proposed, started as a job, or kept in memory."""
    result = entry.result
    by_agent = (entry.tool or "").startswith("ask_") and data_of(entry).get("proposals")
    return bool(
        result and not result.error and (result.proposal_id or result.job_id or by_agent or entry.tool == "remember")
    )


def error_of(entry: Entry) -> str:
    """The code of a failed call, or ""."""
    return entry.result.error.code if entry.result and entry.result.error else ""


def data_of(entry: Entry) -> dict[str, Any]:
    return (entry.result and entry.result.data) or {}
