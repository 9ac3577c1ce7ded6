"""Reads and writes a todo's estimate, such as "1h30m"."""

import re

LENGTH = (
    r"(?=[0-9])(?:([0-9]{1,3}(?:[.,][0-9]{1,2})?) ?(?:h(?:ou)?rs?|h|个?小时))?"
    r"(?:[, ]{0,2}([0-9]{1,5}) ?(?:minutes?|mins?|m|分钟))?(?<![0-9, ])(?![a-z0-9])"
)
"""A length of time with its units."""
_WITH_UNITS = re.compile(LENGTH, re.IGNORECASE)
_CLOCK = re.compile(r"([0-9]{1,3})[:h]([0-5][0-9])")


def parse_estimate(text: str, *, bare: bool = False) -> int | None:
    """Return the minutes that a text gives, or None. With `bare`, "90" and "1:30" count too."""
    if found := _WITH_UNITS.fullmatch(text) or ((bare or "h" in text) and _CLOCK.fullmatch(text)):
        return round(float((found[1] or "0").replace(",", ".")) * 60) + int(found[2] or 0) or None
    return int(text) or None if bare and re.fullmatch(r"[0-9]{1,5}", text) else None


def format_estimate(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    return (f"{hours}h" if hours else "") + (f"{rest}m" if rest else "")
