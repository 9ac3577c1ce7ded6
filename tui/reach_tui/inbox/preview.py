"""Renders a proposal's preview for the person to decide on, in full and as plain text."""

from datetime import date

from reach_daemon.wire.calls import Change, Proposal
from reach_daemon.wire.days import Agenda, Conflict
from reach_daemon.wording import proposals as wording
from reach_daemon.wording.proposals import affected_days, is_adjustable, is_ticket
from reach_daemon.wording.text import day_of, format_day, one_line
from reach_tui.actions import Keymap
from reach_tui.daemon_connection import DaemonConnection
from reach_tui.inbox.plan_preview import plan_lines
from reach_tui.themes import BAD, GOOD, KEY, MUTED, WARNING
from reach_tui.widgets.lines import BLANK, Line, Selectable, heading, line, paragraph, problem_lines
from reach_tui.widgets.timeline import TimelineDay, timeline

DAY_ROWS = 12
PLAN_WARNING_ROWS = 6
STYLES = {"muted": MUTED, "good": GOOD, "warning": WARNING, "bad": BAD}
SIGNS = {"same": ("  ", ""), "removed": ("- ", BAD), "added": ("+ ", GOOD)}


def status_label(proposal: Proposal) -> tuple[str, str, str]:
    """Return the symbol, label and style with which a proposal's status is shown."""
    sign, word, tone = wording.state_of(proposal)
    return sign, word, STYLES[tone]


def conflict_resolved_by(proposal: Proposal, connection: DaemonConnection) -> Conflict | None:
    """Return the conflict that a pending proposal would resolve, or None if there is none or its day is not cached."""
    agenda = proposal.event_before and connection.cached_agenda(day_of(proposal.event_before.start))
    return wording.resolved_conflict(proposal, agenda.conflicts if agenda else [])


def change_lines(
    proposal: Proposal, width: int, selectable: Selectable | None = None, *, adjustable: bool = False
) -> list[Line]:
    """Render a proposal's warnings and then its diff. The warnings come first so that they are never out of view.

    Those of a plan may fill the screen. Then each takes one line above the plan, and is given in full below it.
    """
    lead = ("! ", f"bold {WARNING}")
    warnings = [paragraph(width, (each, WARNING), lead=lead, selectable=selectable) for each in proposal.warnings]
    lines = [row for rows in warnings for row in rows]
    if proposal.schedule:
        plan = plan_lines(proposal.schedule, width, adjustable=adjustable)
        if len(lines) > PLAN_WARNING_ROWS:
            short = [line(lead, (each, WARNING), selectable=selectable) for each in proposal.warnings]
            lines = [*short, line(("  In full below the plan.", MUTED)), BLANK, *plan, BLANK, *lines]
        else:
            lines = [*lines, BLANK, *plan] if lines else plan
    for index, change in enumerate(wording.diffed_changes(proposal)):
        if index or proposal.schedule:
            lines.append(BLANK)
        lines += _diff_lines(change, width, selectable)
    return lines


def _diff_lines(change: Change | Proposal, width: int, selectable: Selectable | None) -> list[Line]:
    lines: list[Line] = []
    for kind, passage in wording.diff(change):
        sign, style = SIGNS[kind]
        lines += paragraph(width, (passage, style), lead=(sign, style), repeat=True, selectable=selectable)
    return lines


def next_step(proposal: Proposal, keymap: Keymap) -> str:
    """Return a sentence that says what the person can do next with a proposal, and with which keys."""
    return wording.next_step(proposal, {name: keymap.key(name) for name in keymap.actions})


def preview_lines(
    proposal: Proposal, connection: DaemonConnection, keymap: Keymap, width: int, *, choices: bool = True
) -> list[Line]:
    """Render a proposal in full: its summary, status, diff and origin, and the affected days as they would be."""
    lines = paragraph(width, (one_line(proposal.summary), "bold"))
    if proposal.status != "pending" or is_ticket(proposal):
        sign, word, style = status_label(proposal)
        lines += paragraph(width, (f"{word.capitalize()}. {proposal.note}", style), lead=(f"{sign} ", style))
    if result := wording.result_text(proposal):
        lines += paragraph(width, one_line(result))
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
    given = ((f"{name:9}", one_line(text)) for name, text in wording.origin(proposal, connection.now()).items())
    return [row for name, text in given for row in paragraph(width, text, lead=(name, MUTED))]


def _day_after(proposal: Proposal, day: date, agenda: Agenda, width: int) -> list[Line]:
    events, labels = wording.day_after(proposal, day, agenda.events)
    lines = timeline(
        TimelineDay(day, events, labels=labels, events_selectable=False), width, DAY_ROWS if width > 60 else 0
    )
    return problem_lines(width, agenda.problems[:1]) + (lines or paragraph(width, ("No events.", MUTED)))
