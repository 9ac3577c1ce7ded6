"""The briefing beside the timeline: ranked todos, action items and the last meetings."""

from reach_daemon.wire.days import Briefing
from reach_tui.themes import BAD, MUTED
from reach_tui.widgets.lines import BLANK, Line, Pick, heading, line, paragraph


def todo_lines(briefing: Briefing, width: int, add_key: str) -> list[Line]:
    lines = [] if briefing.todos else paragraph(width, (f"Nothing is due. Press {add_key} to add a todo.", MUTED))
    for todo in briefing.todos:
        pick = Pick(todo.id, todo)
        late = "overdue" in todo.reason.lower()
        lines += paragraph(width, todo.title, lead="☐ ", pick=pick)
        lines.append(line((f"  {todo.reason}", BAD if late else MUTED), pick=pick))
    if briefing.action_items:
        lines += [BLANK, heading("Your action items")]
    for index, item in enumerate(briefing.action_items):
        pick = Pick(f"action {index}", item)
        lines += paragraph(width, item.text, lead="• ", pick=pick)
        lines.append(line((f"  {item.path.rpartition('/')[2]}:{item.line}", MUTED), pick=pick))
    if briefing.overview or briefing.writing:
        lines += [BLANK, heading("Overview", "by the model")]
        lines += paragraph(width, briefing.overview or ("The model is writing…", MUTED))
    if briefing.meetings:
        lines += [BLANK, heading("Last meetings")]
    for meeting in briefing.meetings:
        pick = Pick(f"meeting {meeting.path}", meeting)
        lines += paragraph(width, (meeting.title, "bold"), pick=pick)
        lines += paragraph(width, (meeting.summary, MUTED), pick=pick) if meeting.summary else []
    return lines
