"""Runnable examples. Each folder is a home: its settings, its tools, and a walk through them."""
