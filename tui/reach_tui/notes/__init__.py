"""Searching and reading notes."""
