-- The web app's page for the proposals that a notification tells of, as a path. Empty if it tells of none.
ALTER TABLE outbox ADD COLUMN page TEXT NOT NULL DEFAULT '';
