"""Times in a person's words, cron, and the timer."""
