"""The boxed text field above a list that it searches or filters."""

from textual.widgets import Input


class SearchField(Input):
    DEFAULT_CSS = """
    SearchField#query {
        padding: 0 1;
        background: $background;
        background-tint: transparent;
        border: round $foreground 20%;
        &:focus { border: round $primary; }
        &:focus:nocolor { border: heavy $primary; }
    }
    """

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholder=placeholder, id="query", max_length=2000)
        self.cursor_blink = False
