"""The briefing, and the jobs that run by themselves."""
