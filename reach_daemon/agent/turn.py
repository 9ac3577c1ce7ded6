"""One turn of a conversation: what it works with, what it has done so far, and how it ends."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from reach_daemon.agent.memory import Memory
from reach_daemon.clock import Clock
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.proposals.inbox import Inbox
from reach_daemon.gateway.tools.definition import Caller, Usage
from reach_daemon.models.client import ModelClient
from reach_daemon.store.conversations import ChatThread, ConversationStore, StoredMessage
from reach_daemon.store.runs import RunStore
from reach_daemon.toolbox.conversation_tools import REMEMBER
from reach_daemon.wire.base import Error
from reach_daemon.wire.calls import Proposal
from reach_daemon.wire.chat import Citation, Progress
from reach_daemon.wire.runs import Run

ProgressListener = Callable[[Progress], None]
CHAT = "chat"
LONGEST_HEAD = 2000


@dataclass(frozen=True)
class Services:
    """The stores and clients that a turn works with."""

    conversations: ConversationStore
    memory: Memory
    runs: RunStore
    gateway: Gateway
    inbox: Inbox
    model: ModelClient
    clock: Clock

    def today(self) -> str:
        """The date for the model. It goes with the request, since in the prefix it would spoil the server's cache."""
        return f"(Today is {self.clock.now():%A %Y-%m-%d}.)"


@dataclass(frozen=True)
class FinalReply:
    """The text that ends a turn, with its citations and whether it failed."""

    text: str
    seen: str = ""
    """The model's own words in it."""
    citations: list[Citation] = field(default_factory=list)
    failed: bool = False
    error: Error | None = None


@dataclass
class Turn:
    """One request, and the messages that have been stored while serving it."""

    thread: ChatThread
    run: Run
    text: str
    listener: ProgressListener
    last_result: str = ""  # or, for a job that a webhook started, its body
    about: Proposal | None = None
    """The proposal that the text answers, if it came through the inbox."""
    earlier: list[StoredMessage] = field(default_factory=list)
    """The turns before this one that are not folded."""
    entries: list[StoredMessage] = field(default_factory=list)
    replayed: set[int] = field(default_factory=set)
    """For a turn that is taken up again when a result arrives, the stored entries that `entries` stands for."""
    replies: list[set[int]] = field(default_factory=list)
    """For each reply of the model, the ids of the entries that its calls made."""
    summarised: bool = False

    @property
    def head(self) -> str:
        """The request's first paragraph. What follows it, such as piped input, is material and gives no orders."""
        return self.text.partition("\n\n")[0][:LONGEST_HEAD]

    @property
    def material(self) -> str:
        return self.text.partition("\n\n")[2]

    @property
    def role(self) -> str:
        """The prompt of an agent that runs as a tool."""
        return self.thread.assignment.role if self.thread.assignment else ""

    @cached_property
    def caller(self) -> Caller:
        caller = replace(caller_of(self.thread), reason=self.head[:200], conversation=self.thread.id)
        return replace(caller, request_id=self.run.request_id, run=self.run.id)

    @property
    def calls(self) -> list[StoredMessage]:
        return [entry for entry in self.entries if entry.role == "tool"]

    @property
    def previous(self) -> list[StoredMessage]:
        """The entries of the turn before."""
        starts = [index for index, entry in enumerate(self.earlier) if entry.role == "user"]
        return self.earlier[starts[-1] :] if starts else []

    def tell(self, kind: Any, **fields: Any) -> None:
        self.listener(Progress(kind=kind, conversation=self.thread.id, run=self.run.id, **fields))


def caller_of(thread: ChatThread) -> Caller:
    """Return the identity under which a conversation calls tools."""
    job = thread.assignment
    return replace(Caller.restored(job.identity), name=job.caller, tools=job.tools) if job else Caller(CHAT)


def has_read(entry: StoredMessage) -> bool:
    """Whether a call was a read that succeeded."""
    return bool(entry.result and not entry.result.error and not has_written(entry))


def has_written(entry: StoredMessage) -> bool:
    """Whether a call proposed or withdrew a change, started a slow read, or kept a fact."""
    result, data = entry.result, data_of(entry)
    if not result or result.error:
        return False
    by_agent = (entry.tool or "").startswith("ask_") and data.get("proposals")
    return bool(
        result.proposal_id or result.job_id or by_agent or list(data) == ["withdrawn"] or entry.tool == REMEMBER.name
    )


def found_nothing(entry: StoredMessage, usage: Usage) -> bool:
    """Whether a call ended in `not_found`, or was a search with no results."""
    if entry.result and not entry.result.error and usage.finds:
        return not (data_of(entry).get(usage.finds) or data_of(entry).get("told"))
    return error_of(entry) == "not_found"


def error_of(entry: StoredMessage) -> str:
    """The code of a failed call, or ""."""
    return entry.result.error.code if entry.result and entry.result.error else ""


def data_of(entry: StoredMessage) -> dict[str, Any]:
    return (entry.result and entry.result.data) or {}
