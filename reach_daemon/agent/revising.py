"""A follow-up that gives a new time for what the conversation is about: "actually make it 4"."""

from datetime import datetime

from reach_daemon.agent import timing
from reach_daemon.agent.focus import Focus
from reach_daemon.agent.request import ANOTHER, POINTING
from reach_daemon.agent.words import cover, shared
from reach_daemon.models.protocol import Call
from reach_daemon.toolbox.events_wording import phrase_for
from reach_daemon.toolbox.times import resolve_when
from reach_daemon.wire.calls import Proposal


def revised(call: Call, text: str, focus: Focus, now: datetime) -> Call | None:
    """The call that the follow-up stands for, or None if the text is no such follow-up."""
    named = timing.without_times(str(next(iter(call.arguments.values()), "")))
    when = timing.move(text, "")[0]
    if not when or (call.name.startswith("add") and ANOTHER.search(text)):
        return None
    own = shared(named, timing.without_times(text))
    if old := focus.unwritten:
        fits = call.name in (old.tool, "move_event", "reschedule_todo") and own <= shared(named, focus.title)
        return _proposed_anew(old, when, now) if fits else None
    same = not own and (cover(named, focus.title) == 1 or POINTING.fullmatch(named))
    return _moved(call.name, focus, when) if same else None


def _proposed_anew(old: Proposal, when: str, now: datetime) -> Call | None:
    """What is only proposed is the same call again, in place of the first."""
    key = next((key for key in ("when", "due") if key in old.arguments), "due" if old.tool == "add_todo" else None)
    if not key:
        return None
    if not (event := old.event_after):
        return Call(old.tool, {**old.arguments, key: when})
    new = resolve_when(when, now, event.start, about=event.title)
    end = new.end or (new.start + (event.end - event.start) if type(new.start) is type(event.start) else None)
    kept = {name: value for name, value in old.arguments.items() if name != "minutes"}
    return Call(old.tool, {**kept, "when": phrase_for(new.start, end)})


def _moved(tool: str, focus: Focus, when: str) -> Call | None:
    """What was just written is moved, though the model adds it again or takes a todo for an event."""
    if focus.kind == "todo" and tool in ("add_event", "add_todo", "move_event"):
        return Call("reschedule_todo", {"todo": focus.id or focus.title, "due": when})
    if focus.kind == "event" and tool in ("add_event", "add_todo"):
        day = {} if focus.id else {"on": focus.day}
        return Call("move_event", {"event": focus.id or focus.title, "when": when, **day})
    return None
