"""After each step: whether the request is served, and which tools the next step may choose from."""

from dataclasses import dataclass

from reach_daemon.agent import catalog, rendering
from reach_daemon.agent.calling import Step
from reach_daemon.agent.grounding import part_of
from reach_daemon.agent.request import Request
from reach_daemon.agent.styles import Style
from reach_daemon.agent.turn import Turn, data_of, error_of, has_read, has_written
from reach_daemon.store.conversations import Entry

REPLY, READ_MORE = catalog.REPLY.name, catalog.READ_MORE.name
FINAL = ("ambiguous", "not_allowed", "rate_limited")
"""A question goes to the person, and a refusal is not retried."""


@dataclass(frozen=True)
class Verdict:
    finished: bool = False
    failed: bool = False
    notice: str = ""
    """What to tell the model before its next step."""


class Steering:
    def __init__(self, turn: Turn, style: Style) -> None:
        self._turn = turn
        self._style = style
        self._prompted: set[str] = set()
        self._allowed = self._fitting(turn.request)
        if turn.request.asks and turn.request.personal and not turn.request.material and len(self._allowed) > 1:
            self._allowed -= {REPLY}  # a question about the person's affairs is looked up

    def allowed(self) -> set[str]:
        last = self._turn.calls[-1:] or [entry for entry in self._turn.previous if entry.role == "tool"][-1:]
        return self._allowed | {READ_MORE for entry in last if entry.read_to}

    def insist(self) -> None:
        self._allowed = self._fitting(self._turn.request) - {REPLY} or {REPLY}

    def after(self, step: Step) -> Verdict:
        """A native model ends its turn by itself. A guided one is asked again only for what is still open."""
        codes = list(filter(None, map(error_of, step.entries)))
        if any(code in FINAL for code in codes):
            return Verdict(finished=True)
        if any(entry.result and entry.result.job_id for entry in step.entries):
            return Verdict(finished=True)  # the turn is taken up again when the result is there
        if step.doubted:
            self._allowed = step.instead & self._fitting(self._turn.request) or {REPLY}
            return Verdict()
        if not self._style.guided:
            return Verdict(failed=bool(codes))
        if codes and set(codes) <= {"invalid_arguments", "unknown_tool"}:
            return Verdict(failed=True)
        if part := self._open_part():
            self._prompted.add(part)
            self._allowed = self._fitting(Request(part)) - {entry.tool for entry in step.entries if has_read(entry)}
            return Verdict(notice=f"Request: {part}")
        if not codes and any(map(_needs_prose, step.entries)) and REPLY not in self._prompted:
            self._prompted.add(REPLY)
            self._allowed = {REPLY}
            return Verdict(notice=f"Answer briefly from the data: {self._turn.request.head}")
        return Verdict(finished=True)

    def _fitting(self, request: Request) -> set[str]:
        return {REPLY, *(tool.name for tool in self._style.offered if tool.level == "read" or not request.only_asks)}

    def _open_part(self) -> str | None:
        """An order that has led only to reading, or a part of the request that no call is about."""
        request, calls = self._turn.request, self._turn.calls
        listed = any(entry.tool == "action_items" for entry in calls) and any(map(has_written, calls))
        if listed or any(entry.tool == "add_job" for entry in calls):
            return None
        for part in request.parts:
            about = [entry for entry in calls if part_of(request, entry.asked) == part]
            unserved = Request(part).orders and all(map(has_read, about))
            if part not in self._prompted and (unserved or (not about and Request(part).asks)):
                return part
        return None


def _needs_prose(entry: Entry) -> bool:
    found = entry.tool != "search_notes" or data_of(entry).get("passages")
    return has_read(entry) and entry.tool not in rendering.LISTS and bool(found)
