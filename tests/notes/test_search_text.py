"""Search within names and without diacritics, snippets that read as text, and Logseq's page properties."""

import pytest

from reach_connectors.notes.note import parse_note
from reach_connectors.notes.plain_text import plain_lines


@pytest.mark.parametrize("engine", ["whoosh", "tantivy"])
async def test_a_word_is_found_in_camel_case_and_without_diacritics(vault, engine):
    vault.write("code.md", "## Steps\n- [ ] Call `refreshWidgets` on the **HTTPServer**\n- See [[Plan|the plan]]\n")
    vault.write("trip.md", "We went to Łódź and Tromsø.")
    vault.write("plain.md", "Malmo is flat.")
    wanted = {"widgets": "Widgets", "refreshwidgets": "refreshWidgets", "server": "Server", "lodz": "Łódź"}
    async with vault.running(search={"engine": engine}) as notes:
        for query, word in (wanted | {"ŁÓDŹ": "Łódź", "tromso": "Tromsø", "Malmö": "Malmo"}).items():
            [hit] = (await notes.search(query, 5)).hits
            assert [hit.snippet[start:end] for start, end in hit.matches] == [word]
        found = (await vault.call("search_notes", query="widgets")).data
    assert (found.hits[0].snippet, found.hits[0].line) == (
        "Steps\n☐ Call refreshWidgets on the HTTPServer\n• See the plan",
        2,
    )
    assert found.passages[0].text.endswith("Call refreshWidgets on the HTTPServer")


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("> [!note] A *very* ==good== [site](https://example.org/a_(b)) ^a1b2", "A very good site"),
        ("| **Rent** | 900 |\n|---|---|", "Rent · 900\n"),
        ("```sh\nrm *a*\n```", "\nrm *a*\n"),
        (r"Key a*b*c, snake_case_name, `**x**` on \\server", r"Key a*b*c, snake_case_name, **x** on \\server"),
        ("Rent<!-- check -->", "Rent"),
        ("- Idea\n  id:: 64a1\n  collapsed:: true", "• Idea\n\n"),
    ],
)
def test_markup_is_removed_and_nothing_else(markdown, text):
    assert "\n".join(plain_lines(markdown)) == text


def test_a_logseq_page_has_the_title_and_tags_of_its_properties():
    note = parse_note("pages/x.md", "title:: Flat/Boiler\r\ntags:: house, [[big bills]], #gas\r\n\r\n- Text #[[a b]]")
    assert (note.title, note.tags) == ("Flat/Boiler", ["house", "big bills", "gas", "a b"])
    assert parse_note("pages/Flat___Why%3F.md", "- Text\n  title:: No").title == "Flat/Why?"
