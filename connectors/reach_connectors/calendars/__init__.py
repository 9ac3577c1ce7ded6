"""Calendars: CalDAV, vdir, one file and subscriptions."""
