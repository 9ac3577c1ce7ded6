from tests.support.home import until


def test_a_note_is_found_added_to_on_approval_and_restored(home):
    note = home.write("notes/house/boiler.md", "# Boiler\r\n\r\nServiced in May.")
    original = note.read_bytes()
    home.configure('[[notes]]\npath = "notes"')
    [hit] = home.client.search("service").hits
    assert (hit.path, hit.line, hit.title) == ("house/boiler.md", 3, "Boiler")

    proposal = home.client.call("append_note", {"path": "boiler", "text": "New valve."}).proposal_id
    assert note.read_bytes() == original
    assert home.client.approve(proposal).status == "applied"
    assert home.client.note("house/boiler.md").text.endswith("May.\nNew valve.")
    assert len(home.client.search("valve").hits) == 1
    assert home.client.undo(proposal).status == "undone"
    assert note.read_bytes() == original

    home.kill()
    note.rename(note.with_name("heating.md"))
    assert until(lambda: [hit.path for hit in home.client.search("service").hits] == ["house/heating.md"])
