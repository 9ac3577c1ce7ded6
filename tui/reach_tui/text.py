"""Text and times as the terminal shows them."""

import re
import unicodedata
from datetime import date, datetime, timedelta

CONTROL_PICTURES = 0x2400
JOINERS = "\u200c\u200d"  # Persian words and emoji are spelled with them
UNSEEN = ("Cc", "Cf", "Cs", "Zl", "Zp")
TAB_WIDTH = 4


def plain(text: str) -> str:
    """The text with its line breaks, and a visible mark for all else that would steer a terminal or go unseen.

    ESC becomes ␛ and a right-to-left override <U+202E>. Nothing is dropped, so a preview shows all that will run.
    """
    return re.sub(r"[^\n -~]", _visible, text.replace("\r\n", "\n").expandtabs(TAB_WIDTH))


def one_line(text: str) -> str:
    """Like `plain`, with line breaks shown as ↵, so that a title cannot pass for several rows."""
    return plain(text).replace("\n", "↵")


def _visible(found: re.Match[str]) -> str:
    character = found[0]
    if character < " ":
        return chr(CONTROL_PICTURES + ord(character))
    if unicodedata.category(character) in UNSEEN and character not in JOINERS:
        return f"<U+{ord(character):04X}>"
    return character


def day_of(moment: date | datetime) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def spell_day(moment: date | datetime) -> str:
    """Like "Thu 7 Jan", with the year unless it is this one."""
    year = "" if moment.year == date.today().year else f" {moment.year}"
    return f"{moment:%a} {moment.day} {moment:%b}{year}"


def spell_moment(moment: date | datetime | None) -> str:
    """Like "Thu 7 Jan 15:00", only the day for a date, and nothing for None."""
    if moment is None:
        return ""
    return f"{spell_day(moment)} {moment:%H:%M}" if isinstance(moment, datetime) else spell_day(moment)


def spell_hours(start: date | datetime, end: date | datetime) -> str:
    """A span under the heading of its first day: "15:00-16:00", "all day", or with the day on which it ends."""
    if not isinstance(start, datetime) or not isinstance(end, datetime):
        last = day_of(end) - timedelta(days=1)
        return "all day" if last <= day_of(start) else f"until {spell_day(last)}"
    if start == end:
        return f"{start:%H:%M}"
    return f"{start:%H:%M}-{end:%H:%M}" if start.date() == end.date() else f"{start:%H:%M}-{spell_moment(end)}"


def spell_age(moment: datetime, now: datetime) -> str:
    """Like "just now", "5 min ago", "3 h ago" or "2 days ago"."""
    minutes = int(now.timestamp() - moment.timestamp()) // 60
    if minutes < 1:
        return "just now"
    if minutes < 60:
        return f"{minutes} min ago"
    return f"{minutes // 60} h ago" if minutes < 48 * 60 else f"{minutes // (24 * 60)} days ago"
