"""Renders a plan as its days before and after, side by side, with the reason for each block."""

from datetime import date, datetime
from itertools import groupby
from typing import NamedTuple

from textual.content import Content

from reach_daemon.wire.days import Event
from reach_daemon.wire.planning import Block, Schedule
from reach_daemon.wording.text import day_of, format_day
from reach_tui.themes import BAD, FAINT, GOOD, HEADING, MUTED, WARNING
from reach_tui.widgets.event_marks import BLOCK, PINNED, marked_title
from reach_tui.widgets.lines import BLANK, Cell, Line, Selectable, styled_text

GUTTER = 13
BEFORE_SHARE = 0.36
SIGNS = {
    "add": ("+ ", GOOD),
    "move": ("→ ", WARNING),
    "update": ("* ", WARNING),
    "keep": ("", ""),
    "remove": ("- ", BAD),
}


class _Row(NamedTuple):
    start: date | datetime
    end: date | datetime
    before: Content
    after: Content
    block: Block | None = None
    """The block that stands here after the plan, or that the plan removes from here."""


def plan_lines(schedule: Schedule, width: int, *, adjustable: bool) -> list[Line]:
    """Render each day of a plan. If it is `adjustable`, the blocks that it leaves in place can be selected."""

    def day(row: _Row) -> date:
        return max(day_of(row.start), schedule.first)

    rows = [*map(_event_row, schedule.events), *(row for block in schedule.blocks for row in _block_rows(block))]
    rows.sort(key=lambda row: (day(row), row.start.timestamp() if isinstance(row.start, datetime) else 0))
    left = max(int((width - GUTTER) * BEFORE_SHARE), 2)
    lines: list[Line] = []
    for each, members in groupby(rows, day):
        titles = ((format_day(each)[:10].strip(), HEADING), ("Before", "bold"), ("After", "bold"))
        lines += [BLANK, _columns(*map(styled_text, titles), left=left)]
        for row in members:
            lines += _row_lines(row, left, max(width - GUTTER - left - 4, 2), adjustable)
    return lines[1:]


def _event_row(event: Event) -> _Row:
    title = marked_title(event)
    return _Row(event.start, event.end, title, title)


def _block_rows(block: Block) -> list[_Row]:
    title = styled_text((PINNED if block.pinned else BLOCK).sign, block.title)
    nothing, style = styled_text(("·", FAINT)), SIGNS[block.change][1]
    after = styled_text(("removed", style)) if block.change == "remove" else title.stylize(f"bold {style}")
    rows = [_Row(block.start, block.end, nothing if block.change in ("add", "move") else title, after, block)]
    if was := block.was:
        where = f"{block.start:%H:%M}" if was.start.date() == block.start.date() else f"{block.start:%a %H:%M}"
        rows.append(_Row(was.start, was.end, title, styled_text((f"moves to {where}", MUTED))))
    return rows


def _row_lines(row: _Row, left: int, right: int, adjustable: bool) -> list[Line]:
    block = row.block
    selectable = Selectable(block.key, block) if adjustable and block and block.change != "remove" else None
    hours = f"{row.start:%H:%M}-{row.end:%H:%M}" if isinstance(row.start, datetime) else "all day"
    texts = [row.after]
    if block:
        reason = styled_text((block.reason, MUTED)).wrap(right) if block.reason else []
        sign, style = SIGNS[block.change]
        first, *rest = row.after.wrap(right)
        texts = [styled_text((sign, style), first), *(Content("  ") + each for each in (*rest, *reason))]
    lines = [_columns(styled_text((hours, MUTED)), row.before, texts[0], left=left, selectable=selectable)]
    return lines + [_columns(Content(), Content(), text, left=left, selectable=selectable) for text in texts[1:]]


def _columns(
    time: Content, before: Content, after: Content, *, left: int, selectable: Selectable | None = None
) -> Line:
    edge = ("┆", FAINT)
    return [Cell(time, width=GUTTER), Cell(before, width=left, edge=edge), Cell(after, selectable, edge=edge)]
