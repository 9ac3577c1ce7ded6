"""Decides where each block goes: sorts the existing ones, applies the person's choices, and calls the scheduler."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from reach_connectors.todos.model import Todo
from reach_daemon.errors import InvalidArguments
from reach_daemon.toolbox.planning.choices import Choice
from reach_daemon.toolbox.planning.free_time import Span
from reach_daemon.toolbox.planning.replanning import repair, replan
from reach_daemon.toolbox.planning.scheduler import Sitting, Work, minutes_by_work
from reach_daemon.toolbox.planning.todo_blocks import TodoBlock, block_title
from reach_daemon.toolbox.planning.workload import DAY, Workload
from reach_daemon.toolbox.time_phrases import format_when


@dataclass(frozen=True)
class Request:
    drop: Sequence[Choice] = ()
    pin: Sequence[Choice] = ()
    repair: bool = False
    """Whether only to move the blocks that an event has landed on, and to free those of finished todos."""
    carry: Sequence[Todo] = ()
    """If any are given, only these todos get new time."""


@dataclass(frozen=True)
class Placement:
    """A block before and after the plan. `old` is None for a new one, and `span` for one that is removed."""

    todo: Todo | None
    old: TodoBlock | None
    span: Span | None
    pinned: bool = False
    cause: str = ""
    """Why an existing block cannot stay as it is."""

    @property
    def title(self) -> str:
        """The block's title, which follows the todo's only when that is renamed."""
        if self.todo and (self.old is None or self.old.event.block != self.todo.id):
            return block_title(self.todo)
        return self.old.event.title if self.old else ""

    @property
    def change(self) -> Literal["add", "move", "update", "keep", "remove"]:
        if self.old is None or self.span is None:
            return "remove" if self.old else "add"
        if self.span != self.old.span:
            return "move"
        renamed = self.todo and self.todo.id != self.old.event.block
        return "update" if renamed or self.pinned != self.old.event.pinned else "keep"


@dataclass
class Arrangement:
    placements: list[Placement] = field(default_factory=list)
    unplaced: list[tuple[Todo, int]] = field(default_factory=list)
    """The todos that need more time than they got, with the minutes that are missing."""
    full: bool = False
    """Whether it has as many blocks as one plan can hold."""
    withheld: list[Todo] = field(default_factory=list)
    """The todos that get less time because the person deleted a block of theirs."""


def arrange(load: Workload, request: Request) -> Arrangement:
    """Plan the days of a workload. It reads and writes nothing."""
    todos = {todo.id: todo for todo in load.todos}
    carried = {todo.id for todo in request.carry}
    dropped = {choice.todo.id for choice in request.drop if choice.start is None}
    settled, movable, held = _sort_blocks(load, dropped, carried)
    pins = _pins(load, request, settled, held)
    for at, pin in enumerate(pins):
        start = pin.span[0] if pin.span else 0
        own = [each for each in movable if each.todo == pin.todo]
        if old := min(own, key=lambda each: abs(each.span[0] - start), default=None):
            movable.remove(old)
            pins[at] = replace(pin, old=old)
    cleared = len(load.deleted) > 1 and not movable and not any(each.todo for each in settled)
    withheld = [] if request.repair or carried or cleared else _withhold(load, request, movable, held)
    free = load.free_time(load.first, load.last)
    if load.within:
        free.narrow(*load.within)
    for each in [*settled, *pins]:
        if each.span and not (each.old and each.old.start < load.now):
            free.take(*each.span)
    free.blocks_left = max(free.blocks_left, len(movable) + (load.limits.blocks if request.repair else 0))
    wanted = sorted((todo for todo in load.todos if todo.id not in dropped and not todo.waiting), key=load.deadline)
    work = {todo.id: load.work(todo, held.get(todo.id, 0), carried) for todo in wanted}
    causes = _causes(load, movable, work, [*settled, *pins], only_clashes=request.repair)
    sittings = {block: Sitting(*block.span, block.todo.id) for block in movable if block.todo and block.todo.id in work}
    sound = [sitting for block, sitting in sittings.items() if not causes[block]]
    hit = [sitting for block, sitting in sittings.items() if causes[block]]
    if request.repair or carried:
        have = minutes_by_work(sittings.values())
        work = {id: each if id in carried else replace(each, minutes=have[id]) for id, each in work.items()}
    planned = (repair if request.repair else replan)(list(work.values()), free, sound, hit)
    placed, full = minutes_by_work(planned), len(planned) >= free.blocks_left
    placements = _pair(todos, causes, _without_dropped(planned, request.drop))
    kept_as_placed = {choice.todo.id for choice in request.pin if choice.start is None}
    placements = [replace(each, pinned=bool(each.todo and each.todo.id in kept_as_placed)) for each in placements]
    opens, closes = load.minute(load.first), load.minute(load.last + DAY)
    short = [w for w in work.values() if w.minutes > placed[w.id] and w.release < closes and w.latest > opens]
    short.sort(key=lambda each: (each.due, -each.weight))
    unplaced = [(todos[each.id], each.minutes - placed[each.id]) for each in short]
    return Arrangement([*_drop_settled(load, settled, request.drop), *pins, *placements], unplaced, full, withheld)


def _sort_blocks(
    load: Workload, dropped: set[str], carried: set[str]
) -> tuple[list[Placement], list[TodoBlock], dict[str, int]]:
    """Return the blocks whose fate is settled, those that may move, and the minutes of each todo that stay planned."""
    opens, closes = load.minute(load.first), load.minute(load.last + DAY)
    settled, movable = [], []
    held: dict[str, int] = {}
    for block in load.blocks:
        todo, (start, end), pinned = block.todo, block.span, block.event.pinned
        inside, ahead = start < closes and end > opens, block.start >= load.now
        if ahead and todo is None:
            settled.append(Placement(None, block, None, cause="Its todo is finished or gone."))
        elif not ahead or todo is None:
            settled += [Placement(None, block, load.used(block), pinned)] if inside else []
        elif inside and todo.id in dropped:
            settled.append(Placement(todo, block, None, cause="You dropped it."))
        elif not pinned and (inside or _misses_deadline(load, todo, end, carried)):
            movable.append(block)
        else:
            held[todo.id] = held.get(todo.id, 0) + block.minutes
            settled += [Placement(todo, block, block.span, pinned)] if inside else []
    return settled, movable, held


def _misses_deadline(load: Workload, todo: Todo, end: int, carried: set[str]) -> bool:
    """Whether a block on a later day comes after a deadline that these days could still meet."""
    work = load.work(todo, carried=carried)
    return work.firm and load.minute(load.first) < work.due <= load.minute(load.last + DAY) < end


def _pins(load: Workload, request: Request, settled: list[Placement], held: dict[str, int]) -> list[Placement]:
    """Place the sittings that the person pinned to a time, and add their minutes to `held`."""
    pins: list[Placement] = []
    for choice in request.pin:
        todo, start, taken = choice.todo, choice.start, [*settled, *pins]
        if start is None or any(each.todo == todo and each.span and each.span[0] == start for each in taken):
            continue
        minutes = choice.minutes or load.work(todo, held.get(todo.id, 0)).minutes
        if not minutes:
            raise InvalidArguments(f'"{block_title(todo)}" has all its time already. Move that block, or drop it.')
        span = (start, start + minutes)
        if fault := "It is in the past." if load.time(start) < load.now else _obstacle(load, span, taken):
            when = format_when(load.time(start), load.time(span[1]))
            raise InvalidArguments(f'"{block_title(todo)}" cannot be pinned to {when}. {fault}')
        held[todo.id] = held.get(todo.id, 0) + minutes
        pins.append(Placement(todo, None, span, pinned=True))
    return pins


def _withhold(load: Workload, request: Request, movable: list[TodoBlock], held: dict[str, int]) -> list[Todo]:
    """Add the minutes of deleted blocks to `held`, so that they do not come back. No existing block loses by that."""
    asked_back = {choice.todo.id for choice in request.pin if choice.start is None}
    deleted = minutes_by_work(Sitting(load.minute(e.start), load.minute(e.end), e.block) for e in load.deleted)
    withheld = []
    for todo in load.todos:
        if todo.id in deleted and todo.id not in asked_back and not todo.waiting:
            planned = sum(block.minutes for block in movable if block.todo == todo)
            if (lacking := load.work(todo, held.get(todo.id, 0)).minutes - planned) > 0:
                held[todo.id] = held.get(todo.id, 0) + min(lacking, deleted[todo.id])
                withheld.append(todo)
    return withheld


def _causes(
    load: Workload, blocks: list[TodoBlock], work: dict[str, Work], fixed: list[Placement], *, only_clashes: bool
) -> dict[TodoBlock, str]:
    """Say why each block cannot stay where it is, or "" if it can. Of two that overlap, the first stays."""
    causes, taken = {}, [*fixed]
    for block in blocks:
        own = work.get(block.todo.id) if block.todo else None
        if own is None:
            cause = "Its todo is waiting."
        elif only_clashes:
            cause = clash(load, block.span, taken)
        elif block.span[1] > own.latest:
            cause = "It came after the deadline."
        else:
            cause = "Its todo starts later." if block.span[0] < own.release else _obstacle(load, block.span, taken)
        causes[block] = cause
        taken += [] if cause else [Placement(block.todo, block, block.span)]
    return causes


def clash(load: Workload, span: Span, taken: Sequence[Placement] = ()) -> str:
    """Name the event or block that overlaps a span, or return "" if none does."""
    others = [*((times, event.title) for times, event in load.busy), *((each.span, each.title) for each in taken)]
    title = next((title for times, title in others if times and times[0] < span[1] and span[0] < times[1]), None)
    return "" if title is None else f'"{title}" takes that time.'


def _obstacle(load: Workload, span: Span, taken: Sequence[Placement]) -> str:
    if not any(opens <= span[0] and span[1] <= closes for opens, closes in load.days):
        return "That time is outside the working hours of these days."
    return clash(load, span, taken)


def _without_dropped(planned: list[Sitting], drop: Sequence[Choice]) -> list[Sitting]:
    """Take out single sittings after the scheduling, so that the others stay where the person saw them."""
    gone = set()
    for choice in drop:
        own = [each for each in planned if each.work == choice.todo.id]
        if own and (start := choice.start) is not None:
            gone.add(min(own, key=lambda each: abs(each.start - start)))
    return [each for each in planned if each not in gone]


def _drop_settled(load: Workload, settled: list[Placement], drop: Sequence[Choice]) -> list[Placement]:
    named = {(choice.todo.id, choice.start) for choice in drop}
    return [
        replace(each, span=None, cause="You dropped it.")
        if each.todo and each.span and (each.todo.id, each.span[0]) in named
        else each
        for each in settled
    ]


def _pair(todos: dict[str, Todo], causes: dict[TodoBlock, str], planned: list[Sitting]) -> list[Placement]:
    """Match a todo's old blocks with its new sittings, the nearest first, so that a block is moved and not replaced."""
    old, new, placements = dict(causes), [*planned], []
    pairs = [(block, each) for block in old for each in new if block.todo and block.todo.id == each.work]
    for block, sitting in sorted(pairs, key=lambda pair: abs(pair[0].span[0] - pair[1].start)):
        if block in old and sitting in new:
            new.remove(sitting)
            placements.append(Placement(block.todo, block, (sitting.start, sitting.end), cause=old.pop(block)))
    placements += [Placement(block.todo, block, None, cause=cause) for block, cause in old.items()]
    return placements + [Placement(todos[each.work], None, (each.start, each.end)) for each in new]
