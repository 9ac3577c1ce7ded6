"""The tools for meetings and people: preparation, a meeting's note, and what others owe the person."""
