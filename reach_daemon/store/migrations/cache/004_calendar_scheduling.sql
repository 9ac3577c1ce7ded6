-- What a calendar's server does with invitations, as JSON. The next sync fills it in.
ALTER TABLE calendar_collections ADD COLUMN scheduling TEXT NOT NULL DEFAULT '{"delivery": "unknown"}';
