"""What is still due after a sleep, a stop or a change of zone."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from reach_schedules.schedule import Schedule


def latest_due(schedule: Schedule, served: datetime, now: datetime, zone: ZoneInfo) -> datetime | None:
    """The last time after `served` that has come. It stands for all that were missed before it."""
    first = schedule.after(served, zone)
    if first is None or first > now:
        return None
    # Look back from now in growing steps: a year of missed minutes must not be walked through.
    latest, now, back = first, now.astimezone(UTC), timedelta(seconds=1)
    while now - back > first:
        if (found := schedule.after(now - back, zone)) and found <= now:
            latest = found
            break
        back *= 4
    while (found := schedule.after(latest, zone)) and found <= now:
        latest = found
    return latest


def carried_over(schedule: Schedule, served: datetime, old: ZoneInfo, new: ZoneInfo) -> datetime:
    """The mark of what was served, after a change of zone: a day's 07:30 comes once, wherever the person is."""
    return served.astimezone(old).replace(tzinfo=new).astimezone(UTC) if schedule.local else served
