"""All SQL: Reach's own records, and caches that can be rebuilt."""
