"""What holds for any plan, on seeded weeks with varied settings, before and after the week changes."""

import random
from collections import Counter
from dataclasses import replace
from datetime import datetime, time
from itertools import pairwise

import pytest

from reach_connectors.calendars.model import BlockMark
from reach_daemon.config.settings import PlanningSettings
from reach_daemon.toolbox.planning.arrangement import Request, arrange
from reach_daemon.toolbox.planning.todo_blocks import TodoBlock
from tests.support.weeks import DAY, MINUTE, MONDAY, meeting, week


def varied(seed):
    """Any hour of any day of March, so that some plans cross the change of clocks on the 28th."""
    chance = random.Random(seed)
    now = MONDAY + chance.randrange(21) * DAY + chance.randrange(600) * MINUTE
    load = week(seed, now=now, days=chance.choice([1, 5, 7]))
    planning = PlanningSettings(
        min_block_minutes=chance.choice([15, 30, 60]),
        buffer_minutes=chance.choice([0, 7, 15]),
        daily_hours=chance.choice([2, 6, 9]),
    )
    changes = [{}] * 7 + [{"waiting": True}, {"minutes": None}, {"due": now.date() - DAY}, {"due": now + 303 * MINUTE}]
    todos = [replace(todo, **chance.choice(changes)) for todo in load.todos]
    return replace(load, todos=todos, settings=load.settings.model_copy(update={"planning": planning}))


def applied(load, request=Request()):  # noqa: B008 - it is frozen
    """The workload once its plan is in the calendar."""
    blocks = []
    for number, each in enumerate(arrange(load, request).placements):
        if each.span:
            start, end = each.span
            mark = BlockMark(each.todo.id, 0, start * 60, end - start)
            blocks.append(
                TodoBlock(replace(meeting(f"b{number}", load.time(start), end - start), mark=mark), each.todo)
            )
    return replace(load, blocks=sorted(blocks, key=lambda block: block.start))


def changes(load, request=Request()):  # noqa: B008 - it is frozen
    return [each for each in arrange(load, request).placements if each.change != "keep"]


def check(load, buffer=0, earlier=()):
    """An `earlier` block that held a whole short todo may keep its length when the estimate grows."""
    lengths = {(block.todo.id, block.minutes) for block in earlier}
    planning, total, daily = load.settings.planning, Counter(), Counter()
    for one, other in pairwise(load.blocks):
        assert one.end + buffer * MINUTE <= other.start
    for block in load.blocks:
        todo, start, end = block.todo, block.start, block.end
        assert start >= load.now and load.first <= start.date() <= load.last and start.weekday() < 5
        assert time(9) <= start.time() < end.time() <= time(18)
        assert all(end + buffer * MINUTE <= e.start or e.end + buffer * MINUTE <= start for e in load.span.occurrences)
        assert not todo.waiting and start.date() >= (todo.start or start.date())
        assert (
            block.minutes >= min(planning.min_block_minutes, todo.minutes or 30) or (todo.id, block.minutes) in lengths
        )
        if isinstance(todo.due, datetime):
            assert end <= todo.due or todo.due.date() == load.now.date()
        elif todo.due and todo.due > load.now.date():
            assert end.date() <= todo.due
        total[todo] += block.minutes
        daily[start.date()] += block.minutes
    assert all(minutes <= (todo.minutes or 30) for todo, minutes in total.items())
    assert max(daily.values(), default=0) <= planning.daily_hours * 60 and len(load.blocks) <= 50


@pytest.mark.parametrize("seed", range(50))
def test_a_plan_keeps_every_rule_and_planning_again_changes_nothing(seed):
    load = applied(varied(seed))
    check(load, load.settings.planning.buffer_minutes)
    assert changes(load) == []


@pytest.mark.parametrize("seed", range(50))
def test_so_does_a_plan_after_new_meetings_todos_and_estimates(seed):
    chance, load = random.Random(seed), applied(varied(seed))
    new = [meeting(f"new{n}", block.start, 40) for n, block in enumerate(load.blocks) if chance.random() < 0.2]
    todos = [replace(t, minutes=chance.choice([20, 70, 200])) if chance.random() < 0.2 else t for t in load.todos]
    todos.append(replace(todos[0], id="urgent", urgency=1, due=load.first, start=None, minutes=120, waiting=False))
    by_id = {todo.id: todo for todo in todos}
    blocks = [replace(block, todo=by_id[block.todo.id]) for block in load.blocks]
    span = replace(load.span, occurrences=[*load.span.occurrences, *new])
    load = applied(replace(load, span=span, todos=todos, blocks=blocks))
    check(load, earlier=blocks)
    assert changes(load) == []


@pytest.mark.parametrize("seed", range(20))
def test_a_repair_touches_only_the_block_that_was_hit(seed):
    load = applied(week(seed))
    hit = random.Random(seed).choice(load.blocks)
    span = replace(load.span, occurrences=[*load.span.occurrences, meeting("new", hit.start, hit.minutes)])
    load, request = replace(load, span=span), Request(repair=True)
    assert [each.old for each in changes(load, request) if each.old] == [hit]
    assert {each.todo for each in changes(load, request)} == {hit.todo}
    check(applied(load, request))
