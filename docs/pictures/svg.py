"""A terminal's lines as an SVG that fetches nothing, with each character in its own cell."""

import re
from collections.abc import Iterable, Iterator
from html import escape

from rich.cells import cell_len
from rich.segment import Segment

WIDTH, HEIGHT, MARGIN = 9, 18, 12
FONTS = "'DejaVu Sans Mono',Menlo,Consolas,monospace"


def picture(lines: list[list[Segment]], background: str) -> str:
    width = Segment.get_line_length(lines[0]) * WIDTH + 2 * MARGIN
    height = len(lines) * HEIGHT + 2 * MARGIN
    shapes = [shape for row, segments in enumerate(lines) for shape in _shapes(segments, row, background)]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}"'
        f' font-family="{FONTS}" font-size="15">\n<rect width="100%" height="100%" rx="8" fill="{background}"/>\n'
        + "\n".join(sorted(shapes, key=lambda shape: shape.startswith("<text")))
        + "\n</svg>\n"
    )


def _shapes(segments: Iterable[Segment], row: int, background: str) -> Iterator[str]:
    x, y = MARGIN, MARGIN + row * HEIGHT
    for text, style, _ in Segment.simplify(segments):
        ink = style.color.get_truecolor().hex if style and style.color else "#cccccc"
        paper = style.bgcolor.get_truecolor().hex if style and style.bgcolor else background
        ink, paper = (paper, ink) if style and style.reverse else (ink, paper)
        if paper != background:
            box = f'x="{x}" y="{y}" width="{cell_len(text) * WIDTH}" height="{HEIGHT}"'
            yield f'<rect {box} fill="{paper}" shape-rendering="crispEdges"/>'
        look = ' font-weight="bold"' if style and style.bold else ""
        look += ' text-decoration="underline"' if style and style.underline else ""
        for run in re.findall(r"[!-~]+|─+| +|.", text):
            if run.strip():
                place = f'x="{x}" y="{y + 14}" textLength="{cell_len(run) * WIDTH}"'
                yield f'<text {place} fill="{ink}"{look}>{escape(run)}</text>'
            x += cell_len(run) * WIDTH
