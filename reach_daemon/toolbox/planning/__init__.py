"""Planning: places todos in free time as blocks in the calendar."""
