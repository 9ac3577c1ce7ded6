-- Calls that a service completes later, by a callback.
CREATE TABLE callbacks (
    id TEXT PRIMARY KEY,
    time REAL NOT NULL,
    due REAL,  -- when to poll or time out; NULL once the call has ended
    record TEXT NOT NULL
);
CREATE INDEX callbacks_waiting ON callbacks (due) WHERE due IS NOT NULL;

-- Webhooks that start a job. The id stays after the body has gone, to tell a repeat.
CREATE TABLE webhooks (
    job TEXT NOT NULL,
    id TEXT NOT NULL,
    time REAL NOT NULL,
    body TEXT,  -- NULL once a run has taken it
    PRIMARY KEY (job, id)
);
CREATE INDEX webhooks_waiting ON webhooks (job) WHERE body IS NOT NULL;
