"""Renders a proposal's preview for the person to decide on, in full and as plain text."""

from collections.abc import Sequence
from datetime import date, datetime
from difflib import SequenceMatcher

from reach_daemon.wire.calls import Change, Proposal
from reach_daemon.wire.days import Agenda, Conflict, Event
from reach_tui.actions import Keymap
from reach_tui.daemon_connection import DaemonConnection
from reach_tui.inbox.plan_preview import plan_lines
from reach_tui.text import day_of, format_age, format_day, one_line
from reach_tui.themes import BAD, GOOD, KEY, MUTED, WARNING
from reach_tui.widgets.lines import BLANK, Line, Selectable, heading, line, paragraph, problem_lines
from reach_tui.widgets.timeline import TimelineDay, timeline

DAY_ROWS = 12
PLAN_WARNING_ROWS = 6
DAYS_SHOWN = 3
STATES = {
    "pending": ("○", "waiting", MUTED),
    "approved": ("◐", "approved, not written yet", WARNING),
    "applied": ("✓", "applied", GOOD),
    "rejected": ("✗", "rejected", MUTED),
    "stale": ("!", "stale", WARNING),
    "expired": ("–", "expired", MUTED),
    "superseded": ("→", "replaced", MUTED),
    "failed": ("✗", "failed", BAD),
    "unknown": ("?", "perhaps written", BAD),
    "undone": ("↶", "undone", MUTED),
}
NEXT_STEPS = {
    "manual": "Reach never does this itself. Do it by hand, then press {done}; or {not_done} if you will not.",
    "approved": "Reach keeps trying. Press {approve} to try now, or {reject} to drop it.",
    "unknown": "Look whether the change is there. Press {done} if it is, or {not_done} if it is not.",
    "stale": "Nothing was written. Ask for the change again if you still want it.",
    "replaced": "Press {fresh_plan} to see the plan that took its place.",
    "failed": "Put the cause right, then ask for the change again.",
    "applied": "Press {undo} to undo it.",
}


def status_label(proposal: Proposal) -> tuple[str, str, str]:
    """Return the symbol, label and style with which a proposal's status is shown."""
    return ("☐", "for you to do", WARNING) if is_ticket(proposal) else STATES[proposal.status]


def is_ticket(proposal: Proposal) -> bool:
    """Whether a proposal is a pending manual task, which the person must carry out by hand."""
    return proposal.level == "manual" and proposal.status == "pending"


def can_undo(proposal: Proposal) -> bool:
    return proposal.status == "applied" and proposal.undoable and proposal.level != "manual"


def affected_days(proposal: Proposal) -> list[date]:
    """Return the first few days that an open proposal changes: those that events move to, then those they leave."""
    changes = _changes(proposal) if proposal.status in ("pending", "approved") and not proposal.schedule else []
    events = [*(each.event_after for each in changes), *(each.event_before for each in changes)]
    return list(dict.fromkeys(day_of(event.start) for event in events if event))[:DAYS_SHOWN]


def _changes(proposal: Proposal) -> Sequence[Change | Proposal]:
    return proposal.changes if len(proposal.changes) > 1 else [proposal]


def may_fix_conflict(proposal: Proposal) -> bool:
    """Whether a proposal waits to move, cancel or decline one event."""
    declines = proposal.tool == "answer_invitation" and bool(proposal.event_after and proposal.event_after.declined)
    gives_way = declines or proposal.tool in ("move_event", "cancel_event")
    return proposal.status == "pending" and gives_way and len(proposal.changes) <= 1


def conflict_resolved_by(proposal: Proposal, connection: DaemonConnection) -> Conflict | None:
    """Return the conflict that a pending proposal would resolve, or None if there is none or its day is not cached."""
    event = proposal.event_before
    if not may_fix_conflict(proposal) or event is None:
        return None
    agenda = connection.cached_agenda(day_of(event.start)) or Agenda()
    return next((each for each in agenda.conflicts if event.id in (one.id for one in each.events)), None)


def is_adjustable(proposal: Proposal) -> bool:
    """Whether a proposal is a plan whose blocks can still be dropped or pinned."""
    return proposal.schedule is not None and proposal.status == "pending"


def change_lines(
    proposal: Proposal, width: int, selectable: Selectable | None = None, *, adjustable: bool = False
) -> list[Line]:
    """Render a proposal's warnings and then its diff. The warnings come first so that they are never out of view.

    Those of a plan may fill the screen. Then each takes one line above the plan, and is given in full below it.
    """
    lead, changes = ("! ", f"bold {WARNING}"), _changes(proposal)
    warnings = [paragraph(width, (each, WARNING), lead=lead, selectable=selectable) for each in proposal.warnings]
    lines = [row for rows in warnings for row in rows]
    if proposal.schedule:
        plan = plan_lines(proposal.schedule, width, adjustable=adjustable)
        if len(lines) > PLAN_WARNING_ROWS:
            short = [line(lead, (each, WARNING), selectable=selectable) for each in proposal.warnings]
            lines = [*short, line(("  In full below the plan.", MUTED)), BLANK, *plan, BLANK, *lines]
        else:
            lines = [*lines, BLANK, *plan] if lines else plan
        changes = [each for each in proposal.changes if each.kind != "event"]
    for index, change in enumerate(changes):
        if index or proposal.schedule:
            lines.append(BLANK)
        lines += _diff_lines(change, width, selectable)
    return lines


def _diff_lines(change: Change | Proposal, width: int, selectable: Selectable | None) -> list[Line]:
    lines: list[Line] = []
    before, after = ([] if side is None else side.split("\n") for side in (change.before, change.after))
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        old, new = before[start:end], after[new_start:new_end]
        for rows, sign, style in [(old, "  ", "")] if kind == "equal" else [(old, "- ", BAD), (new, "+ ", GOOD)]:
            if rows:
                lines += paragraph(
                    width, ("\n".join(rows), style), lead=(sign, style), repeat=True, selectable=selectable
                )
    return lines


def next_step(proposal: Proposal, keymap: Keymap) -> str:
    """Return a sentence that says what the person can do next with a proposal, and with which keys."""
    case = "manual" if is_ticket(proposal) else "replaced" if proposal.replaced_by else proposal.status
    if case == "applied" and not can_undo(proposal):
        return ""
    return NEXT_STEPS.get(case, "").format_map({name: keymap.key(name) for name in keymap.actions})


def preview_lines(
    proposal: Proposal, connection: DaemonConnection, keymap: Keymap, width: int, *, choices: bool = True
) -> list[Line]:
    """Render a proposal in full: its summary, status, diff and origin, and the affected days as they would be."""
    lines = paragraph(width, (one_line(proposal.summary), "bold"))
    if proposal.status != "pending" or is_ticket(proposal):
        sign, word, style = status_label(proposal)
        lines += paragraph(width, (f"{word.capitalize()}. {proposal.note}", style), lead=(f"{sign} ", style))
    if proposal.result or proposal.result_summary:
        lines += paragraph(width, one_line(f"Result: {proposal.result_summary or proposal.result}")[:2000])
    if step := next_step(proposal, keymap):
        lines += paragraph(width, step, lead=("→ ", KEY))
    if choices and is_adjustable(proposal):
        keys = (keymap.key(each) for each in ("next_pane", "drop_block", "pin_block"))
        lines += paragraph(
            width, "Press {} to go to the blocks, where {} drops one and {} pins it.".format(*keys), lead=("→ ", KEY)
        )
    lines += [
        BLANK,
        *change_lines(proposal, width, adjustable=is_adjustable(proposal)),
        BLANK,
        *_origin(proposal, connection, width),
    ]
    if choices and (offer := _choices(proposal, connection)):
        lines += paragraph(width, f"Press {keymap.key('choices')} {offer}.", lead=("→ ", KEY))
    for day in affected_days(proposal):
        if agenda := connection.cached_agenda(day):
            lines += [BLANK, heading(format_day(day), "as it would be"), *_day_after(proposal, day, agenda, width)]
    return lines


def _choices(proposal: Proposal, connection: DaemonConnection) -> str:
    if conflict_resolved_by(proposal, connection):
        return "for other ways to end the conflict, or to keep both"
    return "for other ways to do it" if proposal.alternatives and proposal.status == "pending" else ""


def _origin(proposal: Proposal, connection: DaemonConnection, width: int) -> list[Line]:
    def when(moment: datetime | None) -> str:
        return f", {format_age(moment, connection.now())}" if moment else ""

    def who(name: str) -> str:
        return "you" if name == "owner" else name

    facts = {
        "Asked by": who(proposal.caller) + when(proposal.created),
        "Why": proposal.reason,
        "In": f"{proposal.target} · {proposal.level} · {proposal.id}",
        "Decided": who(proposal.decided_by) + when(proposal.decided) if proposal.decided_by else "",
        "You said": proposal.response,
    }
    given = ((f"{name:9}", one_line(text)) for name, text in facts.items() if text)
    return [row for name, text in given for row in paragraph(width, text, lead=(name, MUTED))]


def _label(before: Event | None, after: Event) -> str:
    return "new" if before is None else "changed" if (before.start, before.end) == (after.start, after.end) else "moved"


def _day_after(proposal: Proposal, day: date, agenda: Agenda, width: int) -> list[Line]:
    leaving = {change.event_before.id for change in _changes(proposal) if change.event_before}
    events = [event for event in agenda.events if event.id not in leaving]
    labels = {}
    for change in _changes(proposal):
        if (after := change.event_after) and day_of(after.start) == day:
            events.append(after)
            labels[after.id] = _label(change.event_before, after)
    lines = timeline(
        TimelineDay(day, events, labels=labels, events_selectable=False), width, DAY_ROWS if width > 60 else 0
    )
    return problem_lines(width, agenda.problems[:1]) + (lines or paragraph(width, ("No events.", MUTED)))
