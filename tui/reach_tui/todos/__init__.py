"""The Todos view, which shows the whole backlog, and the actions on todos that Today shares."""
