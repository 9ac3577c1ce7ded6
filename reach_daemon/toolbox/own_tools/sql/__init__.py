"""The person's own SQL tools, on SQLite, PostgreSQL, MySQL or MariaDB."""
