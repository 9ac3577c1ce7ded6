"""The terminal's names for the text functions that it shares with the web pages."""

from reach_daemon.wording.text import day_of, format_age, format_day, format_hours, format_moment, one_line, sanitize

__all__ = ["day_of", "format_age", "format_day", "format_hours", "format_moment", "one_line", "sanitize"]
