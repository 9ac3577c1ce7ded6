-- Reads whose result comes later: slow ones, and outbound ones that the person has allowed.
CREATE TABLE deferred (
    id TEXT PRIMARY KEY,
    run TEXT,
    time REAL NOT NULL,
    call TEXT NOT NULL,
    begun INTEGER NOT NULL DEFAULT 0,  -- it may have been sent
    result TEXT,
    told INTEGER NOT NULL DEFAULT 0  -- the result is in the run's conversation
);
CREATE INDEX deferred_by_run ON deferred (run);

-- The version of a tool that a conversation began with.
CREATE TABLE pins (
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    tool TEXT NOT NULL,
    version TEXT NOT NULL,
    PRIMARY KEY (conversation, tool)
);

-- When an agent outside Reach was last given a tool's private data.
CREATE TABLE exposures (
    profile TEXT NOT NULL,
    tool TEXT NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (profile, tool)
);
