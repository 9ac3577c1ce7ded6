"""Finds the deadlines by which more work is due than there is free time."""

from datetime import date
from itertools import groupby

from reach_daemon.toolbox.planning.todo_blocks import epoch_minutes
from reach_daemon.toolbox.planning.workload import DAY, RISK_DAYS, Workload
from reach_daemon.wire.days import Risk

MOST_RISKS = 3


def find_risks(load: Workload) -> list[Risk]:
    """Return the first deadline of the next two weeks that cannot be met, and later ones where the lack grows.

    Overdue work counts as due, and the time of the person's own blocks as free. A block that they have put outside
    working hours adds to the free time.
    """
    today = load.now.date()
    horizon = today + RISK_DAYS * DAY
    if not load.span.busy_known or not today <= load.first <= horizon:
        return []
    free, now = load.free_time(today, horizon), epoch_minutes(load.now)
    extra = [b for b in load.blocks if b.todo and b.start >= load.now and free.day_of(*b.span) is None]
    dated = sorted((todo for todo in load.todos if not todo.waiting), key=load.deadline)
    risks: list[Risk] = []
    ids: list[str] = []
    due = lack = 0
    for deadline, todos in groupby(dated, key=load.deadline):
        if deadline > load.minute(horizon + DAY):
            break
        for todo in todos:
            ids.append(todo.id)
            due += load.minutes_left(todo, today)
        time = free.minutes_until(deadline)
        time += sum(b.minutes for b in extra if b.todo and b.todo.id in ids and b.span[1] <= deadline)
        if deadline > now and due - time > lack:
            lack, day = due - time, load.time(deadline - 1).date()
            hour = "" if deadline == load.minute(day + DAY) else f"{load.time(deadline):%H:%M} "
            text = f"{_amount(due)} due by {hour}{name_day(day, today)}, and {_amount(time, like=due)} free."
            risks.append(Risk(date=day, due_minutes=due, free_minutes=time, todos=ids, text=text))
    return risks[:MOST_RISKS]


def name_day(day: date, today: date) -> str:
    """Name a day as briefly as is clear: "today", "Friday" or "Friday 19 March"."""
    ahead = (day - today).days
    if ahead in (0, 1):
        return "tomorrow" if ahead else "today"
    return f"{day:%A}" if 0 < ahead < 7 else f"{day:%A} {day.day} {day:%B}"


def _amount(minutes: int, like: int = 0) -> str:
    """Give a length with its verb, such as "9 hours are". The unit is left out after a length `like` it."""
    hours, rest = divmod(minutes, 60)
    if not minutes:
        return "no time is"
    if not hours:
        return f"{rest} minutes are"
    if rest % 30:
        return f"{hours} h {rest} min are"
    number, verb = f"{minutes / 60:g}", "is" if minutes == 60 else "are"
    if like and not like % 30:
        return f"{number} {verb}"
    return f"{number} hour{'' if minutes == 60 else 's'} {verb}"
