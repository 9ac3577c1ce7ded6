"""Reads a schedule, however it is written."""

from datetime import datetime
from zoneinfo import ZoneInfo

from reach_schedules.cron import parse_cron
from reach_schedules.schedule import Schedule, ScheduleError


def read_schedule(text: str, origin: datetime, zone: ZoneInfo) -> Schedule:
    schedule = parse_cron(text)
    if schedule.after(origin, zone) is None:
        raise ScheduleError(f'"{text}" names a day that never comes')
    return schedule
