"""The rule service: decision tables that are called as tools."""
