"""Reach's daemon, and what its clients share with it."""
