-- Times are Unix seconds throughout.

CREATE TABLE updates (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    data TEXT NOT NULL
);

CREATE TABLE jobs (
    name TEXT PRIMARY KEY,
    paused INTEGER NOT NULL DEFAULT 0,
    served_until REAL NOT NULL  -- no time up to this one is still due
);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    job TEXT,
    conversation TEXT,
    request_id TEXT NOT NULL,
    status TEXT NOT NULL,
    started REAL NOT NULL,
    ended REAL,
    output TEXT NOT NULL DEFAULT ''
);
CREATE INDEX runs_by_job ON runs (job);
CREATE INDEX runs_by_status ON runs (status);

CREATE TABLE run_steps (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    step TEXT NOT NULL
);
CREATE INDEX run_steps_by_run ON run_steps (run);
