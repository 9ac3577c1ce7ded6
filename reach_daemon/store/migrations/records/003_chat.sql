CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    updated REAL NOT NULL,
    tokens INTEGER NOT NULL DEFAULT 0,
    window INTEGER NOT NULL DEFAULT 0,
    summary TEXT NOT NULL DEFAULT '',
    folded_to INTEGER NOT NULL DEFAULT 0,  -- the last message that the summary stands for
    assignment TEXT  -- for one run of a job: who asks, with which tools and budget
);

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    run TEXT,
    role TEXT NOT NULL,
    entry TEXT NOT NULL
);
CREATE INDEX messages_by_conversation ON messages (conversation);
CREATE INDEX messages_by_run ON messages (run);

-- Each message's index terms, under its id.
CREATE VIRTUAL TABLE message_terms USING fts5 (terms);
CREATE TRIGGER message_deleted AFTER DELETE ON messages BEGIN
    DELETE FROM message_terms WHERE rowid = old.id;
END;

CREATE TABLE facts (
    id TEXT PRIMARY KEY,
    text TEXT NOT NULL,
    created REAL NOT NULL
);
