"""The planning benchmark's baseline: a generated week as a CP-SAT model, under the planner's own constraints.

Todos start and are due on whole days, so the order within a free stretch is immaterial, and a length for each todo and
stretch describes every plan. The solver has one freedom more than the planner: it may leave any rest of a todo undone.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

from ortools.sat.python import cp_model

STEP = timedelta(minutes=5)
MOST_BLOCKS = 50


@dataclass(frozen=True)
class Solution:
    score: int
    bound: int
    optimal: bool


def weight(todo):
    """18 for the highest priority and 2 for the lowest. No priority is just below medium."""
    return 20 - 2 * todo.urgency if todo.urgency else 9


def due_in(load):
    return [todo for todo in load.todos if todo.due and todo.due <= load.last]


def _stretches(load):
    """Yields the day and the length, in steps, of each run of working time that is a buffer away from every event."""
    buffer = timedelta(minutes=load.settings.planning.buffer_minutes)
    for offset in range((load.last - load.first).days + 1):
        day = load.first + timedelta(days=offset)
        opens, closes = (datetime.combine(day, hour, load.now.tzinfo) for hour in load.settings.me.work_hours)
        steps = (opens + number * STEP for number in range((closes - opens) // STEP))
        busy = (
            any(e.start - buffer < at + STEP and at < e.end + buffer for e in load.span.occurrences) for at in steps
        )
        yield from ((day, len(list(run))) for taken, run in groupby(busy) if not taken)


def solve(load, seconds, finished):
    """`seconds` are CP-SAT's deterministic ones, which count work, so that a busy machine gives the same result."""
    settings, model = load.settings.planning, cp_model.CpModel()
    least, buffer = settings.min_block_minutes // 5, settings.buffer_minutes // 5
    stretches, todos = list(_stretches(load)), due_in(load)
    of_todo, of_day, blocks = {todo: [] for todo in todos}, {}, []
    for day, room in stretches:
        of_stretch = []
        for todo in todos:
            whole = todo.minutes // 5
            if (todo.start or day) <= day <= todo.due and min(whole, least) <= room:
                length, used = model.new_int_var(0, min(whole, room), ""), model.new_bool_var("")
                model.add(length >= min(whole, least) * used)
                model.add(length <= min(whole, room) * used)
                of_todo[todo].append(length)
                of_day.setdefault(day, []).append(length)
                of_stretch.append(length + buffer * used)
                blocks.append(used)
        model.add(sum(of_stretch) <= room + buffer)
    for lengths in of_day.values():
        model.add(sum(lengths) <= round(settings.daily_hours * 12))
    for todo, lengths in of_todo.items():
        whole = todo.minutes // 5
        model.add(sum(lengths) == whole * model.new_bool_var("") if finished else sum(lengths) <= whole)
    model.add(sum(blocks) <= MOST_BLOCKS)
    model.maximize(sum(5 * weight(todo) * sum(lengths) for todo, lengths in of_todo.items()))
    solver = cp_model.CpSolver()
    solver.parameters.max_deterministic_time, solver.parameters.num_workers = seconds, 1
    solver.parameters.linearization_level = 2
    status = solver.solve(model)
    assert status in (cp_model.OPTIMAL, cp_model.FEASIBLE), "the solver needs more time"
    return Solution(round(solver.objective_value), round(solver.best_objective_bound), status == cp_model.OPTIMAL)
