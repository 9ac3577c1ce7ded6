"""The part of Markdown that a model's reply may use."""

from markdown_it import MarkdownIt


def reply_parser() -> MarkdownIt:
    """Return a parser that hides nothing.

    Without entities, "&#x202e;" stays as it is typed and cannot turn into a control after the text is cleaned.
    Without HTML, images and references, no text is hidden and nothing is loaded.
    """
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["strikethrough", "table"])
    return parser.disable(["entity", "image", "reference"])
