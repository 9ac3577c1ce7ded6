"""The real scheduler and database, on a clock that the test turns."""

import asyncio
import random
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from zoneinfo import TZPATH, ZoneInfo

import pytest

from reach_daemon.clock import Clock
from reach_daemon.errors import ReachError
from reach_daemon.routines.jobs.definition import JobReport, Routine, same_day
from reach_daemon.routines.jobs.scheduler import CUT_OFF, JobScheduler
from reach_daemon.store.jobs import JobStore
from reach_daemon.store.runs import RunStore
from reach_daemon.store.update_feed import UpdateFeed


class Laptop:
    def __init__(self, records, now, zone="Europe/Berlin"):
        self.records, self.zone, self.ran, self.told = records, ZoneInfo(zone), [], []
        self.now = datetime.fromisoformat(now).replace(tzinfo=self.zone).astimezone(UTC)

    async def note(self, turn):
        self.ran.append(self.now.astimezone(self.zone))
        return JobReport("Done.")

    async def tell(self, title, body, run):
        self.told.append((title, body))

    async def boot(self, when, work=None, **options):
        class Turned(Clock):
            def now(clock):
                return self.now.astimezone(clock.zone)

        clock = Turned(self.zone)
        self.runs = RunStore(self.records, UpdateFeed(self.records), clock)
        self.jobs = JobScheduler(JobStore(self.records), self.runs, self.tell, clock)
        await self.jobs.load([Routine("job", when, work or self.note, **options)])

    async def wake_at(self, moment):
        if isinstance(moment, str):
            moment = datetime.fromisoformat(moment).replace(tzinfo=self.zone)
        self.now = moment.astimezone(UTC)
        await self.jobs.check()
        await self.jobs.idle()

    async def stay_awake(self, **length):
        end = self.now + timedelta(**length)
        await self.wake_at(self.now)
        while (upcoming := await self.jobs.check()) and upcoming <= end:
            await self.wake_at(upcoming)
        self.now = end

    @property
    def times(self):
        return [f"{each:%m-%d %H:%M}" for each in self.ran]


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/New_York", "Australia/Sydney", "Asia/Shanghai"])
async def test_a_year_of_sleeps_and_restarts_doubles_no_run_and_loses_none(records, zone):
    """02:30 is the time that the clocks skip and repeat."""
    await records.execute("PRAGMA journal_mode = MEMORY")
    dice, laptop, awake = random.Random(zone), Laptop(records, "2027-01-01T00:00", zone), []
    await laptop.boot("30 2 * * *", of_use=same_day)
    while laptop.now.year < 2028:
        start = laptop.now
        await laptop.stay_awake(minutes=dice.choice([1, 20, 200, 900, 3000]) * dice.random())
        awake.append((start, laptop.now))
        laptop.now += timedelta(minutes=dice.choice([1, 30, 500, 900, 4000]) * dice.random())
        if dice.random() < 0.3:
            await laptop.boot("30 2 * * *", of_use=same_day)

    expected = []
    for day in (date(2027, 1, 1) + timedelta(count) for count in range(370)):
        midnight = datetime(day.year, day.month, day.day, tzinfo=laptop.zone)
        due, over = ((midnight + timedelta(hours=hours)).astimezone(UTC) for hours in (2.5, 24))
        expected += [max(start, due) for start, end in awake if end >= due and start < over][:1]
    assert [each.astimezone(UTC) for each in laptop.ran] == expected
    assert 250 < len(expected) < 365


async def test_missed_runs_collapse_into_one_and_count_from_the_creation(records):
    laptop = Laptop(records, "2027-03-01T10:00")
    await laptop.boot("every day at 9")
    await laptop.wake_at("2027-03-01T23:00")
    await laptop.wake_at("2027-03-05T08:00")
    await laptop.stay_awake(hours=2)
    assert laptop.times == ["03-05 08:00", "03-05 09:00"]


async def test_a_briefing_whose_day_has_ended_is_recorded_as_skipped(records):
    laptop = Laptop(records, "2027-03-01T06:00")
    await laptop.boot("30 7 * * *", of_use=same_day)
    await laptop.wake_at("2027-03-04T06:00")
    [run] = await laptop.runs.recent()
    assert (run.status, laptop.ran, laptop.told) == ("cancelled", [], [])
    assert run.output.startswith("Skipped: it was due on Wed 3 Mar at 07:30")


@pytest.mark.parametrize(
    ("zone", "times"),
    [
        ("America/New_York", ["03-01 07:30", "03-02 07:30", "03-03 07:30"]),
        ("Australia/Sydney", ["03-01 07:30", "03-02 08:00", "03-03 07:30"]),
    ],
)
async def test_a_change_of_zone_leaves_one_run_for_each_day(records, zone, times):
    laptop = Laptop(records, "2027-03-01T06:00")
    await laptop.boot("30 7 * * *", of_use=same_day)
    await laptop.stay_awake(hours=2 if "York" in zone else 16)
    laptop.zone = ZoneInfo(zone)
    await laptop.boot("30 7 * * *", of_use=same_day)
    await laptop.stay_awake(hours=60 if "York" in zone else 30)
    assert laptop.times == times


@pytest.mark.parametrize(("zone", "first"), [("America/New_York", "03-01 07:30"), ("Asia/Shanghai", "03-02 07:30")])
async def test_a_job_that_was_never_due_counts_from_its_creation_in_the_new_zone(records, zone, first):
    laptop = Laptop(records, "2027-03-01T09:00" if "York" in zone else "2027-03-01T06:00")
    await laptop.boot("30 7 * * *")
    laptop.zone = ZoneInfo(zone)
    await laptop.boot("30 7 * * *")
    await laptop.stay_awake(hours=23)
    assert laptop.times == [first]


async def test_a_zone_that_has_no_name_can_be_left(records):
    laptop = Laptop(records, "2027-03-01T06:00")
    with next(file for folder in TZPATH if (file := Path(folder, "Europe/Berlin")).exists()).open("rb") as copy:
        laptop.zone = ZoneInfo.from_file(copy, key="local")
    for _ in range(2):
        await laptop.boot("30 7 * * *")
        await laptop.stay_awake(days=1)
        laptop.zone = ZoneInfo("Europe/Berlin")
    assert laptop.times == ["03-01 07:30", "03-02 07:30"]


async def test_what_falls_due_while_jobs_are_held_runs_afterwards(records):
    laptop = Laptop(records, "2027-03-01T08:00")
    await laptop.boot("every day at 9")
    laptop.jobs.hold(True)
    await laptop.wake_at("2027-03-01T09:00")
    laptop.jobs.hold(False)
    await laptop.wake_at("2027-03-01T09:05")
    assert laptop.times == ["03-01 09:05"]


async def test_a_clock_that_is_set_back_repeats_nothing_and_a_wild_one_silences_nothing(records):
    laptop = Laptop(records, "2027-03-01T08:00")
    await laptop.boot("every day at 9")
    for moment in ("2027-03-01T09:00", "2027-03-01T08:00", "2027-03-01T09:00", "2037-01-01T12:00", "2027-03-02T08:00"):
        await laptop.wake_at(moment)
    await laptop.stay_awake(hours=2)
    assert laptop.times == ["03-01 09:00", "01-01 12:00", "03-02 09:00"]


async def test_a_new_time_in_the_settings_does_not_run_the_day_again(records):
    laptop = Laptop(records, "2027-03-01T07:00")
    await laptop.boot("30 7 * * *")
    await laptop.stay_awake(hours=3)
    await laptop.boot("0 8 * * *")
    await laptop.stay_awake(days=1)
    assert laptop.times == ["03-01 07:30", "03-02 08:00"]


@pytest.mark.parametrize(
    ("when", "times"), [("every 5 hours", ["03-01 13:00", "03-01 18:00"]), ("in 5 hours", ["03-01 13:00"])]
)
async def test_a_restart_does_not_start_the_count_again(records, when, times):
    laptop = Laptop(records, "2027-03-01T08:00")
    for _ in range(4):
        await laptop.boot(when)
        await laptop.stay_awake(hours=3)
    assert laptop.times == times


async def test_a_pause_outlives_a_restart_and_is_not_made_up(records):
    laptop = Laptop(records, "2027-03-01T08:00")
    await laptop.boot("every day at 9")
    await laptop.jobs.set_paused("job", True)
    await laptop.boot("every day at 9")
    await laptop.wake_at("2027-03-02T12:00")
    await laptop.jobs.set_paused("job", False)
    await laptop.stay_awake(days=1)
    assert laptop.times == ["03-03 09:00"]


async def test_a_job_that_keeps_failing_says_so_once_and_backs_off(records):
    async def work(turn):
        await laptop.note(turn)
        if len(laptop.ran) <= 4:
            raise ReachError("No model answers.")
        return JobReport("", quiet=True)

    laptop = Laptop(records, "2027-03-01T08:00")
    await laptop.boot("* * * * *", work)
    await laptop.stay_awake(minutes=38)
    assert [each[6:] for each in laptop.times] == ["08:01", "08:02", "08:07", "08:17", "08:37", "08:38"]
    assert laptop.told == [("job failed", "No model answers.")]


async def test_a_job_never_overlaps_itself_and_is_given_its_last_result(records):
    gate, given = asyncio.Event(), []

    async def work(turn):
        given.append(turn.last_result)
        await gate.wait()
        return JobReport(f"Result {len(given)}")

    laptop = Laptop(records, "2027-03-01T08:00")
    await laptop.boot("* * * * *", work)
    for _ in range(3):
        laptop.now += timedelta(minutes=1)
        await laptop.jobs.check()
    gate.set()
    assert (await laptop.jobs.run_now("job")).output == "Result 1"
    await laptop.stay_awake(minutes=1)
    assert given == ["", "Result 1"]


async def test_a_run_that_a_crash_cut_off_is_settled_at_the_next_start(records):
    laptop = Laptop(records, "2027-03-01T08:00")
    await laptop.boot("every day at 9")
    await laptop.runs.start(job="job")
    await laptop.boot("every day at 9")
    assert [(run.status, run.output) for run in await laptop.runs.recent()] == [("failed", CUT_OFF)]


async def test_old_and_surplus_runs_are_pruned_but_never_the_last(records):
    laptop, store = Laptop(records, "2027-03-01T08:00"), JobStore(records)
    await laptop.boot("every day at 9")
    await laptop.stay_awake(days=5)
    await store.prune(laptop.now - timedelta(days=30), runs_kept=3)
    assert [run.started.day for run in await laptop.runs.recent()] == [5, 4, 3]
    await store.prune(laptop.now + timedelta(days=30), runs_kept=3)
    assert [run.started.day for run in await laptop.runs.recent()] == [5]
