CREATE TABLE proposals (
    id TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    run TEXT,
    once TEXT UNIQUE,  -- a key that is never proposed twice
    expires REAL,
    writing INTEGER NOT NULL,  -- the record has a journal, so a write has begun and not ended
    record TEXT NOT NULL
);
CREATE INDEX proposals_by_status ON proposals (status, expires);
CREATE INDEX proposals_by_run ON proposals (run);
CREATE INDEX proposals_being_written ON proposals (writing) WHERE writing;

CREATE TABLE requests (
    id TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    time REAL NOT NULL,
    result TEXT NOT NULL
);

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    request_id TEXT NOT NULL,
    who TEXT NOT NULL,
    what TEXT NOT NULL,
    outcome TEXT NOT NULL,
    duration_ms REAL NOT NULL,
    proposal_id TEXT,
    hash TEXT NOT NULL
);
CREATE INDEX audit_by_request ON audit (request_id);

CREATE TABLE audit_details (
    id INTEGER PRIMARY KEY,
    detail TEXT NOT NULL
);

-- One statement reads or writes both rows.
CREATE VIEW audit_entries AS SELECT * FROM audit LEFT JOIN audit_details USING (id);
CREATE TRIGGER audit_entry INSTEAD OF INSERT ON audit_entries BEGIN
    INSERT INTO audit VALUES (
        new.id, new.time, new.request_id, new.who, new.what, new.outcome, new.duration_ms, new.proposal_id, new.hash
    );
    INSERT OR REPLACE INTO audit_details VALUES (new.id, new.detail);
END;

-- What the model wrote for a briefing, by a hash of what it was asked.
CREATE TABLE prose (
    key TEXT PRIMARY KEY,
    time REAL NOT NULL,
    text TEXT NOT NULL
);
