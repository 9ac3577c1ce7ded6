"""The person's calendars, todos and notes as the daemon sees them: cached, current and merged."""
