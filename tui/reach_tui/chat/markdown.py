"""Renders a model's Markdown as lines for a scroll pane. Links show their address and cannot be clicked."""

from functools import lru_cache

from rich.console import Console
from rich.markdown import Markdown
from rich.text import Text
from rich.theme import Theme
from textual.content import Content

from reach_daemon.wording.markdown import reply_parser
from reach_daemon.wording.text import sanitize
from reach_tui.widgets.lines import Cell, Line

PARSER = reply_parser()
STYLES = Theme(
    {f"markdown.{name}": "bold" for name in ("h1", "h2", "h3", "h4", "code", "table.header", "item.bullet")}
    | {f"markdown.{name}": "none" for name in ("block_quote", "list", "item.number", "link", "table.border")}
    | {"markdown.link_url": "underline"}
)


def markdown_lines(text: str, width: int, dark: bool) -> list[Line]:
    """Render Markdown as lines. Blocks are cached, so only the last block of a streaming answer is rendered again."""
    text = sanitize(text)
    rows = text.split("\n")
    starts = [token.map[0] for token in PARSER.parse(text) if token.level == 0 and token.map]
    blocks = ("\n".join(rows[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=False))
    return [row for block in blocks for row in ([], *_block(block, width, dark))][1:]


@lru_cache(maxsize=2000)
def _block(text: str, width: int, dark: bool) -> list[Line]:
    document = Markdown("", code_theme="ansi_dark" if dark else "ansi_light", hyperlinks=False)
    document.parsed = PARSER.parse(text)
    for token in (child for block in document.parsed for child in block.children or ()):
        if token.type == "softbreak":  # models and Reach's own answers mean their line breaks
            token.type = "hardbreak"
    console = Console(width=max(width - 2, 8), theme=STYLES, color_system="truecolor")
    rows = [
        Text.assemble(*((sanitize(segment.text), segment.style or "") for segment in segments))
        for segments in console.render_lines(document, pad=False)
    ]
    filled = [index for index, row in enumerate(rows) if row.plain.strip()] or [0]
    return [[Cell(Content.from_rich_text(row))] for row in rows[filled[0] : filled[-1] + 1]]
