"""Todos: VTODO, todo.txt and Markdown checkboxes."""
