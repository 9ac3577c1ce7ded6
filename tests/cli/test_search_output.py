"""How `reach search` prints a snippet."""


def test_a_snippet_keeps_its_lines_around_the_match(home):
    home.configure('[[notes]]\npath = "notes"')
    home.write(
        "notes/a.md", "- one\n- two\n- three\n- [ ] **refreshWidgets** \x1b[2J\n- [[b|four]]\n- five\n- six\n- seven"
    )
    lines = [line.strip() for line in home.run("search", "widgets").stdout.splitlines()]
    assert lines == ["a.md:4  a", "• three", "☐ refreshWidgets ␛[2J", "• four", "• five", "• six"]
