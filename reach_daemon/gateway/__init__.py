"""The one door to every tool: calls, proposals, writes and the audit."""
