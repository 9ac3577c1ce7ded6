"""Words a plan: a reason for each block, what does not fit, and the days before and after."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta

from reach_connectors.todos.model import Todo
from reach_daemon.sources.availability import to_event
from reach_daemon.toolbox.events.formatting import one_line
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.planning.arrangement import Arrangement, Placement, clash
from reach_daemon.toolbox.planning.choices import block_key
from reach_daemon.toolbox.planning.risks import find_risks, name_day
from reach_daemon.toolbox.planning.todo_blocks import block_title
from reach_daemon.toolbox.planning.workload import DAY, Workload
from reach_daemon.toolbox.todos.due_periods import day_of
from reach_daemon.toolbox.todos.formatting import format_count
from reach_daemon.wire.days import Event, Risk, Slot
from reach_daemon.wire.planning import Block, Schedule, Unplaced
from reach_schedules.phrases import format_date_range, format_duration

LISTED_UNPLACED, NAMED = 50, 5
SIGNS = {"add": "+", "move": ">", "update": "*", "keep": "=", "remove": "-"}


def present(load: Workload, arranged: Arrangement) -> Schedule:
    """Describe an arrangement. The schedule has a block for each of its placements, in the same order."""
    blocks = [_block(load, each, arranged.placements) for each in arranged.placements]
    own = {block.event for block in blocks}
    opens, closes = load.minute(load.first), load.minute(load.last + DAY)
    events = [
        to_event(each)
        for each in load.span.occurrences
        if each.id not in own and load.minute(each.start) < closes and load.minute(each.end) > opens
    ]
    risks = find_risks(load)
    unplaced = [_unplaced(load, todo, minutes, risks) for todo, minutes in arranged.unplaced[:LISTED_UNPLACED]]
    schedule = Schedule(
        first=load.first,
        last=load.last,
        events=events,
        blocks=blocks,
        unplaced=unplaced,
        more_unplaced=len(arranged.unplaced) - len(unplaced),
        risks=risks,
        notes=[*_notes(load, arranged, unplaced), *(risk.text for risk in risks)],
        problems=list(dict.fromkeys([*load.span.problems, *load.todo_problems])),
    )
    return schedule.model_copy(update={"text": days_after(schedule)})


def summarise(schedule: Schedule) -> str:
    """Say in one line what a plan changes, such as "Plan Monday 8 March 2027: add 3 blocks, move 1"."""
    counts = [(verb, sum(block.change == verb for block in schedule.blocks)) for verb in SIGNS if verb != "keep"]
    (verb, count), *others = [each for each in counts if each[1]]
    changes = [f"{verb} {format_count(count, 'block')}", *(f"{verb} {count}" for verb, count in others)]
    return f"Plan {format_date_range(schedule.first, schedule.last)}: {', '.join(changes)}"


def days_before(schedule: Schedule) -> str:
    old = [(block.was or block, block.title) for block in schedule.blocks if block.change != "add"]
    return _days(schedule, [(times.start, f"= {_hours(times)}  {title}") for times, title in old])


def days_after(schedule: Schedule) -> str:
    lines = [(b.start, f"{SIGNS[b.change]} {_hours(b)}  {b.title}  ({b.reason.rstrip('.')})") for b in schedule.blocks]
    return _days(schedule, lines)


def _days(schedule: Schedule, blocks: Iterable[tuple[datetime, str]]) -> str:
    """List events and blocks under their days. A title is kept to one line, so that it cannot forge another."""
    rows = [(start.date(), f"{start:%H:%M}", line) for start, line in blocks]
    for event in schedule.events:
        if not event.declined:
            day = max(day_of(event.start), schedule.first)
            begins = f"{event.start:%H:%M}" if not event.all_day and day == day_of(event.start) else ""
            rows.append((day, begins, f"  {_hours(event):11}  {event.title}"))
    lines = []
    for day in sorted({row[0] for row in rows}):
        lines += [
            f"{day:%A} {day.day} {day:%B}",
            *(" ".join(row[2].splitlines()) for row in sorted(rows) if row[0] == day),
        ]
    return "\n".join(lines) or "Nothing is in the calendar."


def _hours(span: Event | Block | Slot) -> str:
    if not isinstance(span.start, datetime):
        return "all day" if span.end - span.start <= DAY else f"until {span.end - DAY:%a}"
    return f"{span.start:%H:%M}-{span.end:%H:%M}" if span.end - span.start < DAY else f"until {span.end:%a %H:%M}"


def _block(load: Workload, placement: Placement, others: list[Placement]) -> Block:
    old = placement.old
    start, end = placement.span or (old.span if old else (0, 0))
    todo = placement.todo.id if placement.todo else old.event.block if old else ""
    return Block(
        key=block_key(todo, load.time(start), end - start),
        todo=todo,
        title=placement.title,
        start=load.time(start),
        end=load.time(end),
        change=placement.change,
        reason=_reason(load, placement, others),
        pinned=placement.pinned,
        was=Slot(start=old.start, end=old.end) if old and placement.change == "move" else None,
        event=old.event.id if old else "",
    )


def _reason(load: Workload, placement: Placement, others: list[Placement]) -> str:
    todo, old, span = placement.todo, placement.old, placement.span
    if span is None:
        return placement.cause or "Its todo needs less time, or more pressing work needs this time."
    if todo is None and placement.change == "move":
        return "Its todo is finished or gone, so it ends early."
    if todo is None:
        return "It has begun." if old and old.end > load.now else "It is over."
    if placement.pinned:
        return f"You {'put' if old and old.event.pinned else 'pinned'} it here."
    if old and placement.change == "move":
        was = f"Was {'' if old.start.date() == load.time(span[0]).date() else f'{old.start:%A} '}"
        was += f"{old.start:%H:%M}-{old.end:%H:%M}."
        same_start = span[0] == old.span[0]
        return f"{was} {placement.cause or ('Its length changes.' if same_start else 'It makes room for other work.')}"
    facts = [_due(load, todo), *([f"priority {todo.priority}"] if todo.priority else [])]
    own = sorted(each.span for each in others if each.todo and each.todo.id == todo.id and each.span)
    if len(own) > 1:
        facts.append(f"sitting {own.index(span) + 1} of {len(own)}")
    if not todo.minutes:
        facts.append("no estimate")
    elif span[1] - span[0] < todo.minutes:
        facts.append(f"{_length(todo.minutes)} in all")
    reason = ", ".join(facts)
    return f"{reason[0].upper()}{reason[1:]}."


def _due(load: Workload, todo: Todo) -> str:
    today = load.now.date()
    if todo.due is None:
        return f"scheduled for {name_day(day_of(todo.scheduled), today)}" if todo.scheduled else "no deadline"
    if (late := (today - day_of(todo.due)).days) > 0:
        return f"overdue by {format_count(late, 'day')}"
    return f"due {name_day(day_of(todo.due), today)}" + (
        f" at {todo.due:%H:%M}" if isinstance(todo.due, datetime) else ""
    )


def _unplaced(load: Workload, todo: Todo, minutes: int, risks: list[Risk]) -> Unplaced:
    due: date | None = todo.due and day_of(todo.due)
    at_risk = bool(due and due <= load.last and load.first <= load.now.date())
    at_risk = at_risk or any(todo.id in risk.todos for risk in risks)
    text = f'"{block_title(todo)}" ({_length(minutes)}, {_due(load, todo)})'
    return Unplaced(todo=todo.id, title=block_title(todo), minutes=minutes, due=todo.due, at_risk=at_risk, text=text)


def _notes(load: Workload, arranged: Arrangement, unplaced: list[Unplaced]) -> Iterator[str]:
    if all(closes <= load.earliest for _, closes in load.days):
        yield f"There is no working time left on {format_date_range(load.first, load.last)}."
        return
    risky = [each.text for each in unplaced if each.at_risk]
    others = [each.text for each in unplaced if not each.at_risk]
    beyond = len(arranged.unplaced) - len(unplaced)
    if risky:
        yield f"No room, so the deadline is at risk: {_first_few(risky, 0 if others else beyond)}."
    if others:
        yield f"No room: {_first_few(others, beyond)}."
    if arranged.full and unplaced:
        yield f"A plan holds at most {load.limits.blocks} blocks. Plan a single day to fill it further."
    for each in arranged.placements:
        if each.pinned and each.todo and each.span and (taken := clash(load, each.span)):
            yield one_line(f'"{each.title}" stays where you put it, but {taken}')
    if arranged.withheld:
        titles = [f'"{block_title(todo)}"' for todo in arranged.withheld]
        yield f"Not put back, since you deleted its block: {_first_few(titles, 0)}. Pin a todo to plan it again."
    if covered := _covered_days_off(load, arranged):
        yield f"Blocks lie on an all-day event that is not marked as busy: {_first_few(covered, 0)}."
    closes = load.minute(load.last + DAY)
    idle = [todo for todo in load.todos if todo.waiting or load.release(todo) >= closes]
    if idle:
        titles = [f'"{block_title(todo)}" ({"waiting" if todo.waiting else "starts later"})' for todo in idle]
        yield f"Left out: {_first_few(titles, 0)}."


def _covered_days_off(load: Workload, arranged: Arrangement) -> list[str]:
    """Name the all-day events under a plan's blocks. Many programs save a holiday as free time, like a birthday."""
    days = sorted({load.time(each.span[0]).date() for each in arranged.placements if each.todo and each.span})
    return [
        f'"{one_line(event.title)}" ({name_day(day, load.now.date())})'
        for event in load.span.occurrences
        if event.all_day and not (event.busy or event.declined or vocabulary.BIRTHDAY.search(event.title))
        for day in [day for day in days if event.start <= day < event.end][:1]
    ]


def _first_few(texts: list[str], beyond: int) -> str:
    more = len(texts[NAMED:]) + beyond
    return ", ".join(texts[:NAMED]) + (f" and {more} more" if more else "")


def _length(minutes: int) -> str:
    return format_duration(timedelta(minutes=minutes))
