"""`reach brief --look`."""

from tests.cli.test_commands import event


def test_looking_at_a_day_shows_its_clash_and_files_nothing(home):
    home.configure('[[calendars]]\npath = "work"', timezone="UTC")
    home.write("work/a.ics", event("a", "Design review", "20350305T100000Z", "20350305T110000Z"))
    home.write("work/b.ics", event("b", "Dentist", "20350305T103000Z", "20350305T113000Z"))
    looked = home.json("brief", "--date", "2035-03-05", "--look")
    assert (len(looked["events"]), len(looked["conflicts"]), home.client.inbox().proposals) == (2, 1, [])
    home.json("brief", "--date", "2035-03-05")
    assert len(home.client.inbox().proposals) == 1
