"""The pieces that every view is built from."""
