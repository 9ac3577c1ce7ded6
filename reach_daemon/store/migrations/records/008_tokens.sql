-- Agents' tokens, devices' sessions and unused pairing links. Revoking one deletes its row.
CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,  -- SHA-256 of the secret
    record TEXT NOT NULL
);
