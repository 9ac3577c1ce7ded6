"""Renders a day as a timeline, with overlapping events side by side, free blocks, and a mark at the current time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from textual.content import Content

from reach_daemon.wire.days import Event, Slot, Step
from reach_daemon.wording.days import conflicting_event_ids
from reach_daemon.wording.text import format_duration, format_hours
from reach_tui.themes import BAD, FAINT, GOOD, KEY, MUTED
from reach_tui.widgets.event_marks import mark_of, marked_title
from reach_tui.widgets.lines import Cell, Line, Selectable, line, styled_text

GUTTER = 7
NARROWEST_LANE = 12
TALLEST = 6
"""The most rows that one stretch of time takes."""
MINUTES_PER_ROW = (15, 20, 30, 60, 24 * 60)


@dataclass
class TimelineBlock:
    """An event or a free block, with its times cut to the day."""

    start: datetime
    end: datetime
    texts: list[Content]
    """One text for each row. A block that has a single row shows them joined."""
    edge: tuple[str, str]
    tint: str = ""
    selectable: Selectable | None = None
    lane: int = 0
    rows: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class TimelineDay:
    """What a timeline shows: one day's events, free slots and suggested order, and the current time."""

    date: date
    events: Sequence[Event]
    free: Sequence[Slot] = ()
    order: Sequence[Step] = ()
    now: datetime | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    """A label, such as "moved", for each event id that is to be highlighted."""
    events_selectable: bool = True


def timeline(day: TimelineDay, width: int, height: int) -> list[Line]:
    """Render a day as lines, at the finest time scale that fits the height."""
    whole_days = [
        [
            _clock(""),
            Cell(
                styled_text(marked_title(event), ("  all day", MUTED), _label(day, event)),
                _selectable(day, event),
                edge="◆",
            ),
        ]
        for event in day.events
        if event.all_day
    ]
    clashing = conflicting_event_ids(day.events)
    blocks = [_event_block(day, event, event.id in clashing) for event in day.events if not event.all_day]
    clusters = _clusters(blocks + _free_blocks(day))
    stretches = [stretch for cluster in clusters for stretch in _stretches(cluster)]
    room = height - len(whole_days) - 1  # the mark for now
    fitting = (scale for scale in MINUTES_PER_ROW if sum(_row_count(*each, scale) for each in stretches) <= room)
    return whole_days + _rows(day, clusters, width - GUTTER, next(fitting, MINUTES_PER_ROW[-1]))


def _selectable(day: TimelineDay, event: Event) -> Selectable | None:
    return Selectable(event.id, event) if day.events_selectable else None


def _label(day: TimelineDay, event: Event) -> Content:
    return styled_text((f" ◀ {day.labels[event.id]}", f"bold {GOOD}")) if event.id in day.labels else Content()


def _event_block(day: TimelineDay, event: Event, clashing: bool) -> TimelineBlock:
    assert isinstance(event.start, datetime) and isinstance(event.end, datetime)
    start = max(event.start, datetime.combine(day.date, time(), event.start.tzinfo))
    end = max(min(event.end, datetime.combine(day.date, time.max, event.end.tzinfo)), start)
    mark = mark_of(event)
    colour = BAD if clashing else GOOD if event.id in day.labels else mark.colour
    over = day.now is not None and event.end <= day.now
    title = styled_text(("! " if clashing else "", f"bold {BAD}"), marked_title(event, MUTED if over else "bold"))
    facts = (format_hours(event.start, event.end), mark.word, event.location)
    texts = [title + _label(day, event), styled_text((" · ".join(filter(None, facts)), MUTED))]
    return TimelineBlock(start, end, texts, ("│", colour), f"on {colour} 12%", _selectable(day, event))


def _free_blocks(day: TimelineDay) -> list[TimelineBlock]:
    blocks = []
    for slot in day.free:
        steps = [step for step in day.order if step.todo and slot.start <= step.start < slot.end]
        texts = [
            styled_text((f"free {format_duration(slot.end - slot.start)}", GOOD), (f" until {slot.end:%H:%M}", MUTED))
        ]
        texts += [styled_text((f"→ {step.title}", MUTED)) for step in steps]
        blocks.append(
            TimelineBlock(slot.start, slot.end, texts, ("┆", FAINT), selectable=Selectable(f"free {slot.start}", slot))
        )
    return blocks


def _clusters(blocks: list[TimelineBlock]) -> list[list[TimelineBlock]]:
    """Group the blocks that overlap, and put each block in the first free lane of its group."""
    clusters: list[list[TimelineBlock]] = []
    for block in sorted(blocks, key=lambda block: (block.start, block.end > block.start)):
        running = [other for other in clusters[-1] if other.end > block.start] if clusters else []
        if not running:
            clusters.append([])
        taken = {other.lane for other in running} | {other.lane for other in clusters[-1] if other.start == block.start}
        block.lane = next(lane for lane in range(len(taken) + 1) if lane not in taken)
        clusters[-1].append(block)
    return clusters


def _rows(day: TimelineDay, clusters: list[list[TimelineBlock]], width: int, minutes: int) -> list[Line]:
    rows: list[tuple[datetime, Line]] = []
    for cluster in clusters:
        lanes = max(block.lane for block in cluster) + 1
        if lanes > 1 and width // lanes < NARROWEST_LANE:
            rows += [(each.start, [_clock(f"{each.start:%H:%M}"), _cell(each, None, width)]) for each in cluster]
        else:
            rows += _side_by_side(cluster, lanes, width, minutes)
    lines = [cells for _, cells in rows]
    if day.now and day.now.date() == day.date:
        mark = line((f"{day.now:%H:%M} ", KEY), (f"{'─' * (width - 4)} now", "$accent"))
        lines.insert(sum(start < day.now.replace(second=0, microsecond=0) for start, _ in rows), mark)
    return lines


def _stretches(cluster: list[TimelineBlock]) -> list[tuple[datetime, datetime]]:
    """Split a cluster's time into intervals, at every point where a block starts or ends."""
    edges = sorted({moment for block in cluster for moment in (block.start, block.end)})
    return list(pairwise(edges)) or [(edges[0], edges[0])]


def _row_count(start: datetime, end: datetime, minutes: int) -> int:
    return min(max(round((end - start) / timedelta(minutes=minutes)), 1), TALLEST)


def _side_by_side(cluster: list[TimelineBlock], lanes: int, width: int, minutes: int) -> list[tuple[datetime, Line]]:
    starts: list[tuple[datetime, str]] = []
    for start, end in _stretches(cluster):
        count = _row_count(start, end, minutes)
        for block in cluster:
            if block.start == start or block.start < start < block.end:
                block.rows += range(len(starts), len(starts) + count)
        starts += [(start + (end - start) * row / count, "" if row else f"{start:%H:%M}") for row in range(count)]
    rows = []
    for row, (start, label) in enumerate(starts):
        here = {block.lane: block for block in cluster if row in block.rows}
        cells = [_cell(here.get(lane), row, width // lanes) for lane in range(lanes)]
        rows.append((start, [_clock(label), *cells]))
    return rows


def _cell(block: TimelineBlock | None, row: int | None, width: int) -> Cell:
    if block is None:
        return Cell(Content(), width=width)
    index = 0 if row is None else block.rows.index(row)
    texts = block.texts[index:] if row is None or row == block.rows[-1] else block.texts[index : index + 1]
    text = Content("  ").join(texts)
    if texts and block.tint and text.cell_length >= width:
        text = texts[0]
    return Cell(text, block.selectable, width, block.tint, block.edge)


def _clock(label: str) -> Cell:
    return Cell(styled_text((label, MUTED)), width=GUTTER)
