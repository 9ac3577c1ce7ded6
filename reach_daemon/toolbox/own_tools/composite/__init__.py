"""Composite tools, which are declared as steps of other tools."""
