"""Makes text safe to show, and formats dates and times."""

import re
import unicodedata
from datetime import date, datetime, timedelta

CONTROL_PICTURES = 0x2400
JOINERS = "\u200c\u200d"  # Persian words and emoji are spelled with them
UNSEEN = ("Cc", "Cf", "Cs", "Zl", "Zp")
TAB_WIDTH = 4


def sanitize(text: str) -> str:
    """Replace control and invisible characters with visible marks, keeping line breaks.

    ESC becomes ␛ and a right-to-left override <U+202E>. Nothing is dropped, so a preview shows all that will run.
    """
    return re.sub(r"[^\n -~]", _visible, text.replace("\r\n", "\n").expandtabs(TAB_WIDTH))


def one_line(text: str) -> str:
    """Sanitize text and show its line breaks as ↵, so that a title cannot pass for several rows."""
    return sanitize(text).replace("\n", "↵")


def _visible(found: re.Match[str]) -> str:
    character = found[0]
    if character < " ":
        return chr(CONTROL_PICTURES + ord(character))
    if unicodedata.category(character) in UNSEEN and character not in JOINERS:
        return f"<U+{ord(character):04X}>"
    return character


def day_of(moment: date | datetime) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def format_day(moment: date | datetime) -> str:
    """Format a day like "Thu 7 Jan", with the year unless it is the current one."""
    year = "" if moment.year == date.today().year else f" {moment.year}"
    return f"{moment:%a} {moment.day} {moment:%b}{year}"


def format_moment(moment: date | datetime | None) -> str:
    """Format a time like "Thu 7 Jan 15:00". A date gives only the day, and None gives an empty string."""
    if moment is None:
        return ""
    return f"{format_day(moment)} {moment:%H:%M}" if isinstance(moment, datetime) else format_day(moment)


def format_hours(start: date | datetime, end: date | datetime) -> str:
    """Format an event's hours for a list under its first day: "15:00-16:00", "all day", or with its last day."""
    if not isinstance(start, datetime) or not isinstance(end, datetime):
        last = day_of(end) - timedelta(days=1)
        return "all day" if last <= day_of(start) else f"until {format_day(last)}"
    if start == end:
        return f"{start:%H:%M}"
    return f"{start:%H:%M}-{end:%H:%M}" if start.date() == end.date() else f"{start:%H:%M}-{format_moment(end)}"


def format_age(moment: datetime, now: datetime) -> str:
    """Format how long ago a time was, like "just now", "5 min ago", "3 h ago" or "2 days ago"."""
    minutes = int(now.timestamp() - moment.timestamp()) // 60
    if minutes < 1:
        return "just now"
    if minutes < 60:
        return f"{minutes} min ago"
    return f"{minutes // 60} h ago" if minutes < 48 * 60 else f"{minutes // (24 * 60)} days ago"


def format_duration(length: timedelta) -> str:
    """Format a duration like "1 h 30 min"."""
    hours, minutes = divmod(round(length.total_seconds() / 60), 60)
    return " ".join(f"{count} {unit}" for count, unit in ((hours, "h"), (minutes, "min")) if count)
