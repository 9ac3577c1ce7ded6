from tests.support.app import WEDNESDAY, furnish


def test_free_times_are_text_to_paste_with_warnings_kept_apart(home):
    furnish(home)
    home.travel(WEDNESDAY)
    assert home.run("free", "thursday", "to", "friday").stdout.splitlines() == [
        "Free times (Berlin time):",
        "- Thu 11 Mar: 09:00–15:00, 16:00–18:00",
        "- Fri 12 Mar: 09:00–18:00",
    ]
    abroad = home.run("free", "thursday", "--minutes", "180", "--zone", "New York", "--with", "bo@example.org")
    assert abroad.stdout.splitlines() == ["Free times (New York time):", "- Thu 11 Mar: 03:00–09:00"]
    assert "bo@example.org could not be seen" in abroad.stderr
    assert "Atlantis" in home.json("free", "--zone", "Atlantis", status=1)["error"]["message"]
