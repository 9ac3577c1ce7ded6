"""Commands that work with no daemon."""
