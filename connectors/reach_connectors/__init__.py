"""Reads and edits calendars, todos and notes where the person keeps them."""
