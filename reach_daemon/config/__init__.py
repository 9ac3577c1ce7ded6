"""The settings file: its keys, its errors and its secrets."""
