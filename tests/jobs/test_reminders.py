import pytest

from reach_daemon.gateway.tool import Caller
from tests.support.app import opened, propose
from tests.support.receivers import eventually


async def remind(app, text, when):
    return await app.inbox.approve((await propose(app, "remind", text=text, when=when)).id)


async def rung(app):
    await app.unattended.reminders.check()
    return [each.body for each in reversed(await app.unattended.outbox.recent())]


async def test_a_reminder_exists_only_from_its_approval_to_its_undo(home):
    async with opened(home) as app:
        proposal = await propose(app, "remind", text="Call Ana", when="5pm")
        assert await app.unattended.reminders.listed() == []
        await app.inbox.approve(proposal.id)
        [reminder] = await app.unattended.reminders.listed()
        assert (reminder.text, reminder.due.isoformat()) == ("Call Ana", "2027-03-10T17:00:00+01:00")
        assert (await app.inbox.undo(proposal.id)).status == "undone"
        assert await app.unattended.reminders.listed() == []


async def test_a_reminder_rings_by_itself(home, desktop):
    async with opened(home) as app:
        await remind(app, "Tea", "in 1 second")
        await eventually(app.unattended.outbox.recent, lambda found: found and found[0].status == "sent")
    assert [shown[-2:] for shown in desktop.shown] == [["Reminder", "Tea"]]


async def test_a_missed_reminder_rings_late_and_once(home):
    async with opened(home) as app:
        await remind(app, "Call Ana", "5pm")
    for _ in range(2):
        async with opened(home, "2027-04-01T09:00+02:00") as app:
            assert await rung(app) == ["Call Ana\n(due Wednesday 10 March 2027, 17:00)"]


async def test_a_snoozed_reminder_rings_again_and_a_cancelled_one_never(home):
    async with opened(home) as app:
        await remind(app, "Call Ana", "5pm")
        await remind(app, "Feed the cat", "5pm")
        await app.unattended.reminders.cancel("cat")
    async with opened(home, "2027-03-10T17:00+01:00") as app:
        assert await rung(app) == ["Call Ana"]
        await app.unattended.reminders.snooze("ana", "tomorrow 9am")
        assert await rung(app) == ["Call Ana"]
    async with opened(home, "2027-03-11T09:00+01:00") as app:
        assert await rung(app) == ["Call Ana", "Call Ana"]


@pytest.mark.parametrize(
    ("when", "said"),
    [
        ("tomorrow", "Thursday 11 March 2027, 09:00"),
        ("tomorrow evening", "Thursday 11 March 2027, 19:00"),
        ("半小时后", "Wednesday 10 March 2027, 08:00"),
        ("yesterday 5pm", "has passed"),
        ("every day at 9", "rings once"),
        ("whenever", "not a day or a time"),
    ],
)
async def test_its_time_is_read_back_or_refused(home, when, said):
    async with opened(home) as app:
        assert said in (await app.gateway.call("remind", {"text": "Tea", "when": when}, Caller())).summary
