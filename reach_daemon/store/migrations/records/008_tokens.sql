-- Agents' tokens, devices' sessions and unused pairing links. Revoking one deletes its row.
CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,  -- SHA-256 of the secret
    record TEXT NOT NULL
);

-- A job that was proposed before there were devices is not theirs to approve or undo either.
UPDATE proposals SET record = json_set(record, '$.plan.socket_only', json('true'))
WHERE json_extract(record, '$.tool') = 'add_job';
