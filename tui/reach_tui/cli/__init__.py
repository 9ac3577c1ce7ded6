"""The `reach` command: a module for each group of commands."""
