"""A typed client for the daemon's API."""

from collections.abc import AsyncIterator, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from reach_daemon.errors import InvalidArguments, NotFound, from_code
from reach_daemon.paths import Home
from reach_daemon.sdk.transport import PATIENCE_SECONDS, Transport
from reach_daemon.wire.admin import Environment
from reach_daemon.wire.calls import Audit, PlannedDays, Proposal, Proposals, Result, Stats, ToolCheck, Tools, Verdict
from reach_daemon.wire.capture import Kind, Reading
from reach_daemon.wire.chat import Answer, Conversation, Conversations, Fact, Facts, Progress
from reach_daemon.wire.days import Agenda, Briefing, Event, FreeSlots, Hits, Invitations, Note, Todos
from reach_daemon.wire.meetings import Preparation, Waiting
from reach_daemon.wire.runs import (
    Job,
    Jobs,
    Notifications,
    Reminder,
    Reminders,
    Run,
    Runs,
    Status,
    Synced,
    Times,
    Update,
)
from reach_daemon.wire.tokens import Devices, NewToken, Pairing, Token, Tokens


class Client:
    """A client for one home's daemon. It acts as the owner, is thread-safe, and starts the daemon if `start` is true.

    A failure raises a `ReachError`, except in `call` and `ask`, whose results carry it. A proposal's id may be cut
    to any beginning that is unique.

    A request may take any time while the daemon is responsive. Once it has not been for `patience` seconds, the
    request raises `NotResponding`.

    With `url` and `token` it talks to a daemon's network listener instead, and may do only what that token may.
    `ca_file` holds certificates to trust beside the system's.
    """

    def __init__(
        self,
        home: Home | None = None,
        *,
        start: bool = True,
        patience: float = PATIENCE_SECONDS,
        url: str | None = None,
        token: str | None = None,
        ca_file: Path | str | None = None,
    ) -> None:
        self.home = home or Home.default()
        if url is None and token is None:
            self._transport = Transport(self.home, start, patience=patience)
        else:
            from reach_daemon.sdk.network_transport import NetworkTransport

            self._transport = NetworkTransport(url or "", token or "", ca_file)
        self._send = self._transport.send

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._transport.close()

    @property
    def settings_problem(self) -> str | None:
        """What was wrong with the settings file at the last request. The last good settings stay in force."""
        return self._transport.settings_problem

    def status(self) -> Status:
        return Status.model_validate(self._send("GET", "/status"))

    def environment(self) -> Environment:
        """List the environment variables that the settings name, with the values that the daemon has."""
        return Environment.model_validate(self._send("GET", "/environment"))

    def updates(self, after: int | None = None) -> AsyncIterator[Update]:
        """Stream the daemon's updates, from after the given id or from now, until it stops. This never starts it."""
        return self._transport.updates(after)

    def sync(self) -> Synced:
        """Refresh the sources now, and return the problems that were found."""
        return Synced.model_validate(self._send("POST", "/sync"))

    # Tools

    def tools(self, profile: str | None = None, scope: str | None = None) -> Tools:
        """List all the tools, or only those that a profile may use, as that profile sees them."""
        return Tools.model_validate(self._send("GET", "/tools", agent_id=profile, user_scope=scope))

    def tool_stats(self, days: float | None = None) -> Stats:
        """Return each tool's call counts, errors and latencies from the audit log."""
        return Stats.model_validate(self._send("GET", "/tools/stats", days=days))

    def add_tool(self, declaration: dict[str, Any]) -> Tools:
        """Register and store an HTTP tool, given the keys of `[[http]]`. It replaces one added earlier by that name."""
        return Tools.model_validate(self._send("POST", "/tools", declaration))

    def remove_tool(self, name: str) -> None:
        """Remove a tool that was registered with `add_tool`."""
        self._send("DELETE", _path("tools", name))

    def check_tools(self) -> ToolCheck:
        """Check the person's own tools: reload those that failed, query each MCP server, and report problems."""
        return ToolCheck.model_validate(self._send("POST", "/tools/check"))

    def call(
        self,
        tool: str,
        arguments: dict[str, Any] | None = None,
        *,
        request_id: str | None = None,
        profile: str | None = None,
        scope: str | None = None,
        fields: list[str] | None = None,
        shaped: bool = False,
    ) -> Result:
        """Run a read, or propose a write. The same `request_id` again returns the first result.

        `tool` is a name, or several words that describe what is wanted. `shaped` gives the data as a model reads it.
        """
        which = "description" if len(tool.split()) > 1 or not tool.isascii() else "action"
        body = {
            "protocol": "agent-reach/v1",
            "request_id": request_id,
            "identity": {"agent_id": profile, "user_scope": scope},
            "intent": {which: tool, "params": arguments or {}, "fields": fields},
            "shaped": shaped,
        }
        return Result.model_validate(self._send("POST", "/calls", body))

    def result(self, job_id: str, *, wait: bool = False, shaped: bool = False, scope: str | None = None) -> Result:
        """Fetch the result of a call that gave a `job_id`. `wait` waits for a running tool, never for an approval."""
        while True:
            sent = self._send("GET", _path("calls", job_id), wait=wait, shaped=shaped, user_scope=scope)
            result = Result.model_validate(sent)
            if not wait or result.status != "pending" or result.proposal_id:
                return result

    def agenda(self, first: date | str = "today", last: date | str | None = None, *, details: bool = False) -> Agenda:
        """Return the events and conflicts from `first` to `last` inclusive. Each is a date or a phrase.

        With `details`, descriptions are whole.
        """
        return Agenda.model_validate(
            self._read("agenda", when=str(first), until=last and str(last), details=details or None)
        )

    def free_slots(
        self,
        when: date | str = "today",
        minutes: int | None = None,
        *,
        people: list[str] | None = None,
        zone: str | None = None,
    ) -> FreeSlots:
        """Find the time that is free for the person and for `people`, and give it in `zone`."""
        return FreeSlots.model_validate(
            self._read("free_slots", when=str(when), minutes=minutes, people=people, zone=zone)
        )

    def event(self, event_id: str) -> Event:
        """Return one event by its id, with its whole description."""
        events = Agenda.model_validate(self._read("find_event", event=event_id)).events
        if not events or events[0].id != event_id:
            raise NotFound("That event is no longer in the calendar.")
        return events[0]

    def invitations(self) -> Invitations:
        """List the invitations that wait for an answer."""
        return Invitations.model_validate(self._read("list_invitations"))

    def todos(self, due: str | None = None, **filters: str | list[str] | None) -> Todos:
        """List the open todos. The filters are `search`, `tag`, `project`, `list` and `done_since`."""
        return Todos.model_validate(self._read("list_todos", due=due, **filters))

    def search(self, query: str, limit: int | None = None) -> Hits:
        """Search the notes."""
        return Hits.model_validate(self._read("search_notes", query=query, limit=limit))

    def note(self, path: str, line: int | None = None) -> Note:
        """Read a note, from its start or from `line`."""
        return Note.model_validate(self._read("read_note", path=path, line=line))

    def prepare_meeting(self, event: str | None = None) -> Preparation:
        """Gather what goes with an event, given by its id or words, or else with the next meeting."""
        return Preparation.model_validate(self._read("prepare_meeting", event=event))

    def waiting(self, person: str | None = None, days: int | None = None) -> Waiting:
        """List what others owe the person. `days` is how far back minutes are read."""
        return Waiting.model_validate(self._read("list_waiting", person=person, days=days))

    # Capture

    def read_line(self, text: str, kind: Kind | None = None, to: str | None = None) -> Reading:
        """Say how a line would be captured, or what is unclear about it. This changes nothing and is not audited."""
        return Reading.model_validate(self._send("POST", "/capture/read", {"text": text, "kind": kind, "to": to}))

    def capture(self, text: str, kind: Kind | None = None, to: str | None = None) -> Result:
        """Propose a line as an event, a todo or a reminder. As with `call`, the result carries any failure."""
        return Result.model_validate(self._send("POST", "/capture", {"text": text, "kind": kind, "to": to}))

    def plan(self, when: date | str = "today", *, drop: Sequence[str] = (), pin: Sequence[str] = ()) -> PlannedDays:
        """Propose blocks for the todos on a day or in a week. With nothing to change, the plan has no proposal."""
        arguments = {name: value for name, value in (("when", str(when)), ("drop", [*drop]), ("pin", [*pin])) if value}
        result = self.call("plan_day", arguments)
        if result.error and not result.proposal_id:
            if not (result.data or {}).get("unchanged"):
                raise from_code(result.error.code, result.error.message, result.data)
            return PlannedDays.model_validate(self._read("preview_plan", **arguments))
        return PlannedDays.of(Proposal.model_validate(result.data))

    # The briefing

    def brief(self, day: date | str = "today") -> Briefing:
        """Run the briefing for a day, which may create proposals.

        This returns once the facts are ready, while the model may still be `writing` the overview.
        """
        return Briefing.model_validate(self._send("POST", "/briefing", {"date": str(day)}))

    def briefing(self, day: date | str = "today", *, wait: bool = False) -> Briefing:
        """Read a day's briefing without creating proposals. With `wait`, return when the model has finished writing."""
        return Briefing.model_validate(self._send("GET", "/briefing", date=day, wait=wait))

    # The inbox

    def inbox(self, *, everything: bool = False, limit: int | None = None) -> Proposals:
        """List the open proposals, or with `everything` all of them, oldest first. `limit` keeps only the newest."""
        return Proposals.model_validate(self._send("GET", "/proposals", all=everything, limit=limit))

    def proposal(self, proposal_id: str, *, scope: str | None = None) -> Proposal:
        return Proposal.model_validate(self._send("GET", _path("proposals", proposal_id), user_scope=scope))

    def approve(self, proposal_id: str) -> Proposal:
        """Approve a proposal and wait for its write. Unless `status` is then "applied", `note` says what to do."""
        return self._decide(proposal_id, "approve")

    def reject(self, proposal_id: str) -> Proposal:
        return self._decide(proposal_id, "reject")

    def edit(self, proposal_id: str, arguments: dict[str, Any]) -> Proposal:
        """Replace a proposal with one that has these arguments changed, and return it. None removes an argument."""
        return self._decide(proposal_id, "edit", arguments=arguments)

    def respond(self, proposal_id: str, text: str) -> Proposal:
        """Reject a proposal with a written reply, which is passed to the run that made the proposal."""
        return self._decide(proposal_id, "respond", text=text)

    def settle(self, proposal_id: str, *, done: bool) -> Proposal:
        """Record whether a proposal was carried out, when Reach cannot tell or the person had to do it by hand."""
        return self._decide(proposal_id, "settle", done=done)

    def undo(self, proposal_id: str) -> Proposal:
        """Reverse an applied proposal. Unless `status` is then "undone", `note` says why not."""
        return self._decide(proposal_id, "undo")

    def audit(self, request_id: str | None = None, limit: int | None = None) -> Audit:
        return Audit.model_validate(self._send("GET", "/audit", request=request_id, limit=limit))

    def verify_audit(self) -> Verdict:
        """Check the audit log's hash chain for signs of tampering."""
        return Verdict.model_validate(self._send("GET", "/audit/verify"))

    # Jobs and runs

    def jobs(self) -> Jobs:
        return Jobs.model_validate(self._send("GET", "/jobs"))

    def add_job(self, name: str, when: str, prompt: str, **limits: Any) -> Job:
        """Schedule a prompt as a job. `limits` are `tools`, `steps` and `minutes`, as in the settings' `[[jobs]]`."""
        given = {key: value for key, value in limits.items() if value is not None}
        return Job.model_validate(self._send("POST", "/jobs", {"name": name, "when": when, "prompt": prompt, **given}))

    def remove_job(self, name: str) -> Job:
        return Job.model_validate(self._send("DELETE", _path("jobs", name)))

    def preview(self, when: str, after: str | None = None, count: int | None = None) -> Times:
        """Describe a schedule in words and list its next times, without creating a job."""
        return Times.model_validate(self._send("GET", "/schedule", when=when, after=after, count=count))

    def run_job(self, name: str) -> Run:
        return Run.model_validate(self._send("POST", _path("jobs", name, "run")))

    def pause_job(self, name: str) -> Job:
        return Job.model_validate(self._send("POST", _path("jobs", name, "pause")))

    def resume_job(self, name: str) -> Job:
        return Job.model_validate(self._send("POST", _path("jobs", name, "resume")))

    def runs(self, job: str | None = None) -> Runs:
        """List the runs, or only those of one job, newest first."""
        return Runs.model_validate(self._send("GET", "/runs", job=job))

    def run(self, run_id: str) -> Run:
        """Fetch one run with its steps. To start a job, use `run_job`."""
        return Run.model_validate(self._send("GET", _path("runs", run_id)))

    # Reminders and notifications

    def reminders(self) -> Reminders:
        return Reminders.model_validate(self._send("GET", "/reminders"))

    def snooze_reminder(self, which: str, when: str = "in 10 minutes") -> Reminder:
        """Postpone a reminder. `which` is its id, or words from its text."""
        return Reminder.model_validate(self._send("POST", _path("reminders", which, "snooze"), {"when": when}))

    def cancel_reminder(self, which: str) -> Reminder:
        return Reminder.model_validate(self._send("DELETE", _path("reminders", which)))

    def notifications(self) -> Notifications:
        """List the notifications with their delivery status, newest first."""
        return Notifications.model_validate(self._send("GET", "/notifications"))

    # Tokens and devices

    def tokens(self) -> Tokens:
        return Tokens.model_validate(self._send("GET", "/tokens"))

    def add_token(self, name: str, profile: str, *, scope: str | None = None, expires: str | None = None) -> NewToken:
        """Make a token for the network listener. `expires` is how long it lasts, such as "30d"."""
        body = {"name": name, "profile": profile, "scope": scope, "expires": expires}
        return NewToken.model_validate(self._send("POST", "/tokens", body))

    def revoke_token(self, name: str) -> Token:
        return Token.model_validate(self._send("DELETE", _path("tokens", name)))

    def pair(self, name: str | None = None) -> Pairing:
        """Make a link that pairs one device, within five minutes."""
        return Pairing.model_validate(self._send("POST", "/devices", {"name": name}))

    def devices(self) -> Devices:
        return Devices.model_validate(self._send("GET", "/devices"))

    def revoke_device(self, name: str) -> Token:
        return Token.model_validate(self._send("DELETE", _path("devices", name)))

    # Chat

    def ask(self, text: str, conversation: str | None = None) -> Answer:
        """Send a chat message, and return the answer when the run ends or stops to wait for an approval."""
        return Answer.model_validate(self._send("POST", "/ask", {"text": text, "conversation": conversation}))

    def ask_stream(self, text: str, conversation: str | None = None) -> Iterator[Progress]:
        """Send a chat message, and yield the answer's progress as it is produced."""
        body = {"text": text, "conversation": conversation, "stream": True}
        return (Progress.model_validate(piece) for piece in self._transport.stream("POST", "/ask", body))

    def read_ahead(self) -> None:
        """Have a local model process the prompt's prefix now, so that the next answer starts sooner.

        Returns at once.
        """
        self._send("POST", "/ask/read-ahead")

    def cancel(self, run_id: str) -> Run:
        return Run.model_validate(self._send("POST", _path("runs", run_id, "cancel")))

    def conversations(self, query: str | None = None) -> Conversations:
        """List the conversations, newest first, or only those that match a search."""
        return Conversations.model_validate(self._send("GET", "/conversations", q=query))

    def conversation(self, conversation_id: str) -> Conversation:
        return Conversation.model_validate(self._send("GET", _path("conversations", conversation_id)))

    def delete_conversation(self, conversation_id: str) -> Conversation:
        return Conversation.model_validate(self._send("DELETE", _path("conversations", conversation_id)))

    def facts(self) -> Facts:
        """List the facts that chat remembers about the person."""
        return Facts.model_validate(self._send("GET", "/memory"))

    def remember(self, text: str) -> Fact:
        return Fact.model_validate(self._send("POST", "/memory", {"text": text}))

    def edit_fact(self, fact_id: str, text: str) -> Fact:
        return Fact.model_validate(self._send("PUT", _path("memory", fact_id), {"text": text}))

    def forget(self, fact_id: str) -> Fact:
        return Fact.model_validate(self._send("DELETE", _path("memory", fact_id)))

    def _read(self, tool: str, **arguments: Any) -> dict[str, Any] | None:
        result = self.call(tool, {name: value for name, value in arguments.items() if value is not None})
        if result.error:
            raise from_code(result.error.code, result.error.message, result.data)
        return result.data

    def _decide(self, proposal_id: str, decision: str, **body: Any) -> Proposal:
        return Proposal.model_validate(self._send("POST", _path("proposals", proposal_id, decision), body))


def _path(*parts: str) -> str:
    if not all(parts):
        raise InvalidArguments("The id or name is empty.")
    return "".join("/" + quote(part, safe="", errors="replace").replace(".", "%2E") for part in parts)
