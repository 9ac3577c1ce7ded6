import pytest

from tests.support.app import furnish, ics, opened


@pytest.fixture
async def app(home):
    """Wednesday 10 March, 07:30. The dentist is on Thursday at 15:00, and a standup on every weekday."""
    furnish(home)
    guest = ("ORGANIZER:mailto:sam@example.org", "ATTENDEE:mailto:ada@example.org")
    for uid, *rest in [
        ("standup", "Standup", "0308T0930", "0308T0945", "RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        ("billing", "Design review: billing", "0310T1100", "0310T1200", *guest),
        ("search", "Design review: search", "0312T1100", "0312T1200"),
        ("lunch", "Lunch", "0312T1200", "0312T1300"),
        ("demo", "Demo", "0312T1230", "0312T1330"),
        ("barber", "Barber", "0316T1700", "0316T1730"),
        ("eyes", "Eye test", "0305T1000", "0305T1030"),
    ]:
        home.write(f"work/{uid}.ics", ics(uid, *rest))
    async with opened(home) as running:
        yield running
