"""Calls that say what they want in words, and leave the tool or its arguments to Reach."""
