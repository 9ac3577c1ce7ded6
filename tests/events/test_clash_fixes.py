"""The fix that the briefing proposes for a clash. It is Wednesday 10 March, 07:30."""

import pytest

from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import furnish, ics, opened

DAILY = "RRULE:FREQ=DAILY"
LUNCH = ("Lunch", "0308T1200", "0308T1300", DAILY)
GUEST = ("ORGANIZER:mailto:sam@example.org", "ATTENDEE:mailto:bo@example.org")
DAY = "Wednesday 10 March 2027"


def invitation(title, start, end, answer="ACCEPTED", *lines):
    people = ("ORGANIZER:mailto:ana@example.org", f"ATTENDEE;PARTSTAT={answer}:mailto:sam@example.org")
    return title, f"0310T{start}", f"0310T{end}", *people, *lines


def own(title, start, end, *lines):
    return title, f"0310T{start}", f"0310T{end}", *lines


CASES = {
    "the unanswered invitation is declined": (
        [invitation("Budget", "1400", "1430", "NEEDS-ACTION"), invitation("Hiring", "1400", "1500")],
        f'Decline "Budget" on {DAY}, 14:00–14:30',
    ),
    "a maybe gives way to a yes": (
        [invitation("Budget", "1400", "1600", "TENTATIVE"), invitation("Hiring", "1430", "1500")],
        f'Decline "Budget" on {DAY}, 14:00–16:00',
    ),
    "of two accepted ones, the series loses a day": (
        [invitation("Budget", "1400", "1600", "ACCEPTED", "RRULE:FREQ=WEEKLY"), invitation("Hiring", "1430", "1500")],
        f'Decline "Budget" on {DAY}, 14:00–16:00',
    ),
    "own work moves for an invitation": (
        [own("Filing", "1400", "1500"), invitation("Budget", "1330", "1500", "NEEDS-ACTION")],
        f'Move "Filing" to {DAY}, 15:00–16:00',
    ),
    "an appointment stays for an unanswered invitation": (
        [own("Doctor", "1400", "1500", "LOCATION:Mill Lane"), invitation("Budget", "1400", "1500", "NEEDS-ACTION")],
        f'Decline "Budget" on {DAY}, 14:00–15:00',
    ),
    "lunch shifts": ([LUNCH, invitation("Budget", "1130", "1230")], f'Move "Lunch" to {DAY}, 12:30–13:30'),
    "lunch is shortened": (
        [LUNCH, invitation("Budget", "0900", "1230"), invitation("Hiring", "1300", "1800")],
        f'Move "Lunch" to {DAY}, 12:30–13:00',
    ),
    "lunch is skipped": ([LUNCH, invitation("Offsite", "0900", "1800")], f'Cancel "Lunch" on {DAY}, 12:00–13:00'),
    "a daily meeting finds no day without it": (
        [("Sync", "0308T1000", "0308T1030", DAILY, *GUEST), invitation("Offsite", "0900", "1800")],
        f'Decline "Offsite" on {DAY}, 09:00–18:00',
    ),
    "two copies of one meeting are left alone": (
        [invitation("Budget", "1400", "1500"), own("Budget", "1400", "1500")],
        None,
    ),
    "a declined meeting is no clash": ([LUNCH, invitation("Budget", "1200", "1300", "DECLINED")], None),
}


@pytest.mark.parametrize(("events", "summary"), CASES.values(), ids=CASES)
async def test_the_fix_is_the_one_that_a_person_would_choose_and_ends_the_clash(home, events, summary):
    furnish(home)
    for number, event in enumerate(events):
        home.write(f"work/{number}.ics", ics(str(number), *event))
    async with opened(home) as app:
        today = app.briefings.day("today")
        await app.briefings.brief(today, Caller("briefing"))
        briefing = await app.briefings.brief(today, Caller("briefing"))
        proposals = [await app.inbox.get(each) for each in briefing.proposals]
        assert [each.summary for each in proposals] == ([summary] if summary else [])
        for proposal in proposals:
            assert (await app.inbox.approve(proposal.id)).status == "applied"
            assert (await app.briefings.brief(today, Caller("briefing"))).conflicts == []
