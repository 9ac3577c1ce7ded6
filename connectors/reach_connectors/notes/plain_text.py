"""Turns Markdown into the text that a reader sees, for snippets and quotations.

It removes only what is surely markup. A Markdown parser would also change `a*b*c` and `\\\\server`, which in a note may
be a password and a path.
"""

import re

from reach_connectors.notes.note import WIKILINK

_BOXES = {" ": "☐", "x": "☑", "X": "☑"}
_FENCE = re.compile(r"[\s>]*(?:- )?(?:```[^`]*|~~~.*)")
_NOT_TEXT = re.compile(
    r"[\s|:=*_-]*|\s*(?:(?:id|collapsed|heading)::.*|:LOGBOOK:|CLOCK: \[.*|:END:|#\+(?:BEGIN|END)_.*)"
)
_OPENING = re.compile(
    r"\s*(?:>\s*)*(?:\[![\w-]+\][-+]?\s*)?(?:(?:(?P<bullet>[-*+])|(?P<number>\d+[.)]))\s+(?:\[(?P<box>.)\](?:\s+|$))?)?"
    r"(?P<heading>#{1,6}\s+)?"
)
_CODE = re.compile(r"(`+)([^`]+)\1")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\(((?:[^()\s]|\([^()\s]*\))*)(?: \"[^\"]*\")?\)")
_EMPHASIS = re.compile(
    r"(?<![a-zA-Z0-9*_=\\/])(\*{1,3}|_{1,3}|==)(?![\s*_=])(.{1,500}?)(?<![\s*_=])\1(?![a-zA-Z0-9*_=]|\.\w)"
)
_MARKUP = re.compile(
    r"</?(?:b|i|u|em|strong|mark|span|div|p|su[bp]|kbd|font|details|summary|center|img|a)(?:\s[^<>]*)?>"
    r"|<!--.{0,1000}?-->|\[\^[\w-]+\]:?|\s\^[a-zA-Z0-9-]{4,}$|\\(?=[\[\]|#$])"
)


def plain_lines(text: str, *, targets: bool = False) -> list[str]:
    """Return each line as text. One that is only markup becomes empty, so that the others keep their numbers."""
    lines, fenced = [], False
    for line in text.split("\n"):
        if _FENCE.fullmatch(line):
            lines.append("")
            fenced = not fenced
        else:
            lines.append(line.strip() if fenced else _plain_line(line, targets))
    return lines


def plain_text(text: str, *, targets: bool = False) -> str:
    """Return a paragraph or table row without its markup. With `targets`, a link is followed by where it leads."""
    if is_markup(text):
        return ""
    row = text.lstrip().startswith("|")
    pieces = _CODE.split(text)  # text, a fence, code, and text again
    pieces[::3] = [_unlinked(piece, targets) for piece in pieces[::3]]
    code = iter(pieces[2::3])
    text = "\0".join(piece.replace("\0", "") for piece in pieces[::3])
    if row:
        text = " · ".join(filter(None, map(str.strip, re.split(r"(?<!\\)\|", text))))
    text = _MARKUP.sub("", re.sub(r"<br ?/?>|&nbsp;", " ", text))
    for _ in range(2):
        text = _EMPHASIS.sub(r"\2", text)
    return re.sub("\0", lambda _: next(code, ""), text).strip()


def is_markup(line: str) -> bool:
    """Whether a line has nothing to read: it is a rule, a table's divider or Logseq's bookkeeping."""
    return bool(_NOT_TEXT.fullmatch(line))


def _plain_line(line: str, targets: bool) -> str:
    found = _OPENING.match(line)
    assert found, "every part is optional"
    text = plain_text(line[found.end() :], targets=targets)
    if found["heading"] or not text:
        return re.sub(r" #+$", "", text)
    if found["box"]:
        return _BOXES.get(found["box"], f"[{found['box']}]") + f" {text}"
    return f"{found['number'] or ('•' if found['bullet'] else '')} {text}".lstrip()


def _unlinked(text: str, targets: bool) -> str:
    def wikilink(found: re.Match[str]) -> str:
        target = found[0][2:-2].partition("|")[0].strip("#\\").replace("#", " > ")
        return f"{found[2]} ({target})" if targets and found[2] else found[2] or target

    text = WIKILINK.sub(wikilink, text.replace("![[", "[["))
    return _LINK.sub(lambda found: f"{found[1]} ({found[2]})" if targets else found[1], text)
