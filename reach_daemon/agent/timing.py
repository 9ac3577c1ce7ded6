"""Takes each time from the request's own words, since a small model drops, garbles and invents them."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime, time, tzinfo
from functools import partial
from typing import Any

from reach_daemon.agent.request import pattern
from reach_daemon.errors import ReachError
from reach_daemon.models.protocol import Call
from reach_daemon.toolbox.times import resolve_days, resolve_due
from reach_daemon.wire.days import Meeting
from reach_schedules.phrases import Phrase, find_phrases

TOWARDS = pattern(r"\b(?:to|until|till|for|now)\b|->|=>|→|[到成至为]")
FORMERLY = pattern(r"(?:rather than|\bnot|\bfrom|\bwas)\s*(?:on |at )?$")
NEW_HOUR = pattern(r"(\b(?:rather than|not) (?:on )?\w+day),(?= (?:at )?\d\d?(?:[:.]\d| ?[ap]m|\W*$))")
"""In "sunday instead of saturday, 2pm", the hour is Sunday's."""
OWNING = pattern(r"['’]?s\b|的")
EARLIER = pattern(r"\b(?:earlier|sooner|forward|up|ahead)\b|提前")
LATER = pattern(r"\b(?:later|back|delay|postpone|push)|推|延")
BARE_HOUR = pattern(r"(?<![\w:.])(?:[01]?\d|2[0-4])(?:[:.][0-5]\d)?(?![\w:])")
BY_CLOCK = pattern(
    r"\b(?:my|the|our) (\d\d?(?::\d\d(?: ?[ap]m)?| ?[ap]m| o'?clock))\b|([\d一二两三四五六七八九十]+点半?)的(?=会)"
)
ANCHOR = pattern(r"\b(after|before|following)\b(.+)|(.+?)(?:之|以|结束)([后前])")


def joined(phrases: Iterable[Phrase]) -> str:
    return " ".join(phrase.text for phrase in phrases)


def without_times(text: str) -> str:
    for phrase in reversed(find_phrases(text)):
        before = re.sub(r"(?i)(?:\b(?:on|at|by|for|due|to|until|the|this)\b|[\s,，])+$", "", text[: phrase.start])
        text = f"{before} {re.sub(r'^.?s(?= )|^的', '', text[phrase.end :])}"
    return " ".join(text.split()).strip(" ,，")


def stated(text: str, resolve: Callable[[str], object], title: str = "") -> str:
    """The time that a text gives, or "". If its phrases together make no sense, those in the title are left out."""
    phrases = find_phrases(text)
    outside = [phrase for phrase in phrases if phrase.text.lower() not in title.lower()]
    choices = [joined(phrases), joined(outside)]
    if len(outside) < len(phrases) and any("day" in phrase.kinds for phrase in outside):
        choices.reverse()
    return next((choice for choice in choices if choice and resolves(resolve, choice)), choices[0])


def resolves(resolve: Callable[[str], object], phrase: str) -> bool:
    try:
        resolve(phrase)
    except ReachError:
        return False
    return True


def day(text: str, now: datetime) -> str:
    """The day that a text names, or ""."""
    days = joined(phrase for phrase in find_phrases(text) if "day" in phrase.kinds).removeprefix("from ")
    return days if days and resolves(partial(resolve_days, now=now), days) else ""


def todos_for(meetings: list[dict[str, Any]], zone: tzinfo) -> list[Call]:
    """A todo for each action item. Its "by Friday" counts from the day of the meeting."""
    calls = []
    for meeting in map(Meeting.model_validate, meetings):
        resolve = partial(resolve_due, now=datetime.combine(meeting.date, time(), zone))
        for text in (item.text.rstrip(".。") for item in meeting.action_items):
            dues = [each.text for each in find_phrases(text) if "day" in each.kinds and resolves(resolve, each.text)]
            dated = {"title": without_times(text), "due": resolve(dues[-1]).isoformat()} if dues else {"title": text}
            calls.append(Call("add_todo", dated))
    return calls


def move(text: str, event: str) -> tuple[str, str]:
    """Where a move goes, and the day that it starts from; "" for what the text does not say."""
    text = re.sub(r"(?i)(\bbring\b.*)\bforward\b(?! to\b)", r"\1sooner by", text)  # alone, "forward" goes either way
    text = re.sub(r"(?i)\binstead of\b", "rather than", text)  # a phrase would read on through "instead of"
    text = NEW_HOUR.sub(r"\1;", text)
    phrases = [phrase for phrase in find_phrases(text) if phrase.text.lower() not in event.lower() or not event]
    phrases = phrases or find_phrases(text)
    markers = [
        found.end() for found in TOWARDS.finditer(text) if not any(p.start < found.end() <= p.end for p in phrases)
    ]
    turn = max((at for at in markers if any(p.start >= at and p.kinds != {"length"} for p in phrases)), default=0)
    sources = [phrase for phrase in phrases if phrase.end <= turn or _names_source(text, phrase, len(phrases))]
    targets = [phrase for phrase in phrases if phrase not in sources]
    on = joined(phrase for phrase in sources if "day" in phrase.kinds)
    on = re.sub(r"(?i)^from |['’]s$", "", on)
    if not targets:
        hours = BARE_HOUR.findall(without_times(text.replace(event, " ") if event else text))
        return f"at {hours[-1]}" if hours else "", on
    if all(phrase.kinds == {"length"} for phrase in targets):
        direction = "earlier" if EARLIER.search(text) else "later" if LATER.search(text) else ""
        lasting = "for " * bool(not direction and re.search(r"(?i)\b(?:make|long|lasts?)\b|时长", text))
        return f"{lasting}{joined(targets)} {direction}".strip(), on
    return joined(targets), on


def _names_source(text: str, phrase: Phrase, count: int) -> bool:
    owns = OWNING.match(text, phrase.end) or re.search(
        r"(?i)(?:day|row|night|week|morning|noon|evening)['’]?s$", phrase.text
    )
    return bool(owns) or (count > 1 and bool(FORMERLY.search(text[: phrase.start])))


def anchor(text: str) -> tuple[bool, str] | None:
    """For "right after the interview": whether it is after, and the words that name the other event."""
    found = ANCHOR.search(text)
    if not found or any("time" in phrase.kinds for phrase in find_phrases(text)):
        return None
    return (found[1] or found[4]).lower() not in ("before", "前"), (found[2] or found[3]).strip()
