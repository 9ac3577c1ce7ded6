"""The words with which people name a daily note, in English and Chinese."""

import re
import unicodedata

_DAYS_AWAY = {
    "today": 0,
    "yesterday": -1,
    "tomorrow": 1,
    "今天": 0,
    "今日": 0,
    "昨天": -1,
    "昨日": -1,
    "前天": -2,
    "明天": 1,
}
_DAY = "|".join(_DAYS_AWAY)
_NOTE = r"(?:daily(?: notes?)?|notes?|journal(?: entry| page)?|diary|log|page|日记|日志|笔记|每日笔记)"
_NAME = re.compile(
    rf"(?:(?:the|my) )?(?:({_DAY})(?:['’]?s|的)? ?{_NOTE}?|{_NOTE} (?:for|of|from) ({_DAY})|daily(?: note)?|每日笔记)"
)


def days_away(name: str) -> int | None:
    """Return how many days from today the daily note is that a name such as "yesterday's note" means, or None."""
    found = _NAME.fullmatch(" ".join(unicodedata.normalize("NFKC", name).casefold().split()))
    return _DAYS_AWAY.get(found[1] or found[2], 0) if found else None
