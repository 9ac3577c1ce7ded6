import pytest

from reach_connectors.notes.action_item_owners import attendee_names
from reach_connectors.notes.note import parse_note


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("参会：李明 王芳", ["李明", "王芳"]),
        ("参会：李明 Priya Nair 王芳", ["李明", "Priya Nair", "王芳"]),
        ("Attendees: Sam ✅, Priya Nair ✔️", ["Sam", "Priya Nair"]),
        ("## Attendees\n- [x] Sam\n- [ ] Priya", ["Sam"]),
    ],
)
def test_each_attendee_is_named_whole(text, names):
    assert attendee_names(parse_note("meeting.md", text)) == names
