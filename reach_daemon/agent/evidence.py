"""Holds the model's prose against what was really read and done."""

import re
from itertools import pairwise
from typing import Any

from reach_daemon.agent.request import pattern
from reach_daemon.agent.words import HAN, cover, numbers, shared, terms
from reach_daemon.models import tokens
from reach_daemon.wire.base import Shape
from reach_daemon.wire.chat import Citation

QUOTED = 3
QUOTE_TOKENS = 120
NOT_IN_NOTES = "Your notes do not say."

_DONE = (
    r"(?:added|created|scheduled|rescheduled|booked|moved|changed|updated|cancell?ed|deleted|removed|marked"
    r"|completed|ticked|saved|noted|appended|sent|emailed|messaged|set|put|made|written|recorded|approved|applied|proposed|done)"
)
CLAIM = pattern(
    rf"\b(?:i|we)(?:['’]ve| have| just| already| now| also| successfully| went ahead and)* {_DONE}\b"
    rf"|\b(?:has been|have been|is now|are now|(?:it|that)(?:['’]s| is)|successfully) (?:\w+ly )?{_DONE}\b"
    rf"|(?:^|[.!,] )\W*(?:all )?{_DONE}\b|\b{_DONE}(?: successfully|[.!]*$)"
    r"|\bis now (?:on|in|at)\b|waiting in the inbox"
    r"|\bi(?:['’]ll| will) (?:add|schedule|book|move|cancel|delete|remove|mark|save|remind|remember|make sure)\b"
    r"|已经?(?:[为帮给][你您])?(?:添加|加|创建|安排|取消|删除|改|移|完成|记|设|保存|把|将)|[加改排记办设]好了|搞定"
)
DECLINES = pattern(
    r"\b(?:not|n['’]t|no|cannot|unable)\b.{0,30}\b(?:know|say|mention|find|found|information|specif|provide|contain)"
    r"|\bunknown\b|没有(?:提|找|说)|不知道"
)


class Passage(Shape):
    """A line of a note; with no path, something that the person said."""

    path: str = ""
    line: int = 0
    text: str


def claims_action(text: str) -> bool:
    return bool(CLAIM.search(text))


def supported(prose: str, question: str, source: str) -> bool:
    """Whether its numbers are all in the source, and most of the words that it adds to the question."""
    if not numbers(prose) <= numbers(f"{source} {question}"):
        return False
    added = terms(prose) - terms(question)
    if bool(HAN.search(prose)) != bool(HAN.search(source)) and numbers(prose) - numbers(question):
        return True
    return bool(added) and len(added & shared(prose, source)) * 2 >= len(added)


def choose_lines(lines: list[Passage], question: str, found_at: int, room: int) -> list[Passage]:
    """As many of a note's lines as fit, in their order: first those with the question's words, then the nearest."""
    chosen: list[Passage] = []
    for passage in sorted(lines, key=lambda each: (-len(shared(question, each.text)), abs(each.line - found_at - 2))):
        passage = passage.model_copy(update={"text": tokens.clip(passage.text, QUOTE_TOKENS * 2)})
        if (room := room - tokens.count(passage.text) - 1) < 0 and chosen:
            break
        chosen.append(passage)
    return sorted(chosen, key=lambda each: each.line)


def answer_from(found: list[dict[str, Any]], question: str, prose: str, other_words: str) -> tuple[str, list[Citation]]:
    """The model's answer with the lines that bear it out, or else what the notes come closest to."""
    passages = [Passage.model_validate(each) for each in found]
    source = "\n".join(f"{passage.path} {passage.text}" for passage in passages)
    sound = bool(prose) and not DECLINES.search(prose) and supported(prose, question, source)
    quoted = _bearing(passages, question, prose) if sound else []
    around = "\n".join(f"{each.path} {each.text}" for each in passages if each.path in {q.path for q in quoted})
    translated = bool(HAN.search(question)) != bool(HAN.search(around))
    sure = sound and bool(quoted) and (translated or cover(question, around) > 0.5)
    if not (quoted := quoted or _closest(passages, question, other_words)):
        return NOT_IN_NOTES, []
    lines = [prose if sure else "I did not find a clear answer in your notes. The closest:", *map(_quote, quoted)]
    return "\n".join(lines), [Citation(path=each.path, line=each.line) for each in quoted if each.path]


def _bearing(passages: list[Passage], question: str, prose: str) -> list[Passage]:
    """The fewest lines that hold what the prose adds to the question, and the line that best fits the question."""
    body = [passage for passage in passages if not passage.text.startswith("#")]
    wanted = (terms(prose) - terms(question)) | numbers(prose) - numbers(question)
    held = {passage: terms(passage.text) | numbers(passage.text) for passage in body}
    fit = {passage: len(shared(question, passage.text)) for passage in body}
    chosen: list[Passage] = []
    while body and len(chosen) < QUOTED:
        best = max(body, key=lambda passage: (len(wanted & held[passage]), fit[passage]))
        if len(wanted & held[best]) < (2 if chosen else 1):
            break
        chosen.append(best)
        wanted -= held[best]
    closest = max(body, key=fit.__getitem__, default=None)
    if closest and fit[closest] > max((fit[passage] for passage in chosen), default=0):
        chosen.append(closest)
    return sorted(chosen, key=passages.index)


def _closest(passages: list[Passage], question: str, other_words: str) -> list[Passage]:
    """The lines that best fit the question, with the words of their heading, and the rest of a broken sentence."""
    fits: dict[Passage, int] = {}
    heading = Passage(text="")
    for passage in passages:
        if passage.text.startswith("#"):
            heading = passage
        else:
            above = heading.text if heading.path == passage.path and heading.text.startswith("##") else ""
            fits[passage] = len(shared(f"{question} {other_words}", f"{above} {passage.text}"))
    best = [passage for passage, fit in fits.items() if fit and fit == max(fits.values())]
    ends = [after for before, after in pairwise(fits) if before in best and after.text[:1].islower()]
    held = "\n".join(f"{each.path} {each.text}" for each in passages if each.path in {one.path for one in best})
    near = cover(question, held) >= 1 / 3 or shared(other_words, held)
    return sorted({*best, *ends}, key=passages.index)[:QUOTED] if near else []


def _quote(passage: Passage) -> str:
    text = tokens.clip(re.sub(r"^\s*(?:[-*+>]|\d+\.)\s+", "", passage.text), QUOTE_TOKENS)
    return f'- "{text}" ({f"{passage.path}:{passage.line}" if passage.path else "you told me"})'
