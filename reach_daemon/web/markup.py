"""Turns text that nobody has vouched for into HTML that shows all of it, and that runs and loads nothing."""

import re
from collections.abc import Sequence

from markdown_it.token import Token
from markupsafe import Markup, escape

from reach_daemon.wording.markdown import reply_parser
from reach_daemon.wording.text import sanitize

PARSER = reply_parser()


def visible(value: object) -> object:
    """Give a template's text visible marks for its control characters, such as a right-to-left override."""
    return sanitize(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def with_code(text: str) -> Markup:
    """Render one of Reach's messages, in which a command stands between backticks."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(sanitize(text))))


def markdown(text: str) -> Markup:
    """Render a model's reply. A link shows its address and cannot be followed, since it could carry data away."""
    tokens = PARSER.parse(sanitize(text))
    for token in tokens:
        if token.type.startswith("heading_"):  # a reply must not pass for a part of the page
            token.tag = "h3"
        token.attrs.pop("style", None)  # a column's alignment, which the content policy would refuse
        _unlink(token.children or ())
    return Markup(PARSER.renderer.render(tokens, PARSER.options, {}))


def _unlink(tokens: Sequence[Token]) -> None:
    address = ""
    for token in tokens:
        if token.type == "link_open":
            address = "" if token.markup == "autolink" else f" ({token.attrs['href']})"
            token.type, token.content = "text", ""
        elif token.type == "link_close":
            token.type, token.content = "text", address
