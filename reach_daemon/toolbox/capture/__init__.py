"""Capture: one typed line becomes an event, a todo or a reminder, with no model."""
