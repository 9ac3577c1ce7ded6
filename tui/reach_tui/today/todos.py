"""Renders the pane beside the timeline: what needs attention, the ranked todos, action items and recent meetings."""

from reach_daemon.wire.days import Briefing
from reach_daemon.wording.days import is_late, own_todos
from reach_daemon.wording.text import format_moment
from reach_tui.themes import BAD, MUTED, WARNING
from reach_tui.widgets.lines import BLANK, Line, Selectable, heading, line, paragraph


def todo_lines(briefing: Briefing, width: int, add_key: str) -> list[Line]:
    lines = _attention_lines(briefing, width)
    if lines:
        lines.append(heading("Todos"))
    todos = own_todos(briefing)
    lines += [] if todos else paragraph(width, (f"Nothing is due. Press {add_key} to add a todo.", MUTED))
    for todo in todos:
        selectable = Selectable(todo.id, todo)
        lines += paragraph(width, todo.label or todo.title, lead="☐ ", selectable=selectable)
        lines.append(line((f"  {todo.reason}", BAD if is_late(todo) else MUTED), selectable=selectable))
    if briefing.action_items:
        lines += [BLANK, heading("Your action items")]
    for index, item in enumerate(briefing.action_items):
        selectable = Selectable(f"action {index}", item)
        lines += paragraph(width, item.text, lead="• ", selectable=selectable)
        lines.append(line((f"  {item.path.rpartition('/')[2]}:{item.line}", MUTED), selectable=selectable))
    if briefing.waiting:
        lines += [BLANK, heading("Overdue from others")]
    for owed in briefing.waiting:
        selectable = Selectable(f"owed {owed.id}", owed)
        lines += paragraph(
            width, (f"{owed.owner}: " if owed.owner else "", "bold"), owed.text, lead="☐ ", selectable=selectable
        )
        lines.append(line((f"  was due {format_moment(owed.due)}", BAD), selectable=selectable))
    if briefing.overview or briefing.writing:
        lines += [BLANK, heading("Overview", "by the model")]
        lines += paragraph(width, briefing.overview or ("The model is writing…", MUTED))
    if briefing.meetings:
        lines += [BLANK, heading("Last meetings")]
    for meeting in briefing.meetings:
        selectable = Selectable(f"meeting {meeting.path}", meeting)
        lines += paragraph(width, (meeting.title, "bold"), selectable=selectable)
        lines += paragraph(width, (meeting.summary, MUTED), selectable=selectable) if meeting.summary else []
    return lines


def _attention_lines(briefing: Briefing, width: int) -> list[Line]:
    """Render the deadlines that are at risk and the invitations that wait for an answer, each part with a gap after."""
    risks = [row for risk in briefing.risks for row in paragraph(width, (risk.text, BAD), lead=("! ", BAD))]
    invitations = [
        row
        for each in briefing.invitations
        for row in paragraph(width, each.text, lead=("? ", WARNING), selectable=Selectable(each.event.id, each.event))
    ]
    parts = {"At risk": risks, "To answer": invitations}
    return [row for title, rows in parts.items() if rows for row in (heading(title), *rows, BLANK)]
