"""The JSON shapes that the daemon and its clients share."""
