DROP TABLE jobs;

CREATE TABLE job_states (
    name TEXT PRIMARY KEY,
    state TEXT NOT NULL
);

-- The agent jobs that are not in the settings.
CREATE TABLE added_jobs (
    name TEXT PRIMARY KEY,
    definition TEXT NOT NULL
);

-- What a watching routine has already told of.
CREATE TABLE seen (
    job TEXT NOT NULL,
    key TEXT NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (job, key)
);

CREATE TABLE reminders (
    id TEXT PRIMARY KEY,
    text TEXT NOT NULL,
    due REAL NOT NULL,
    fired REAL
);
CREATE INDEX reminders_waiting ON reminders (due) WHERE fired IS NULL;

-- One row for each notification and each place that it goes to.
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY,
    channel TEXT NOT NULL,  -- "desktop", or a hash of the address as the settings write it
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    urgent INTEGER NOT NULL,
    created REAL NOT NULL,
    status TEXT NOT NULL DEFAULT 'waiting',
    attempts INTEGER NOT NULL DEFAULT 0,
    due REAL NOT NULL,
    error TEXT NOT NULL DEFAULT ''
);
CREATE INDEX outbox_waiting ON outbox (channel, due) WHERE status = 'waiting';
