"""Folders of Markdown and text notes, and their full-text index."""
