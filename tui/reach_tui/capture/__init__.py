"""The capture line, which opens from every view."""
