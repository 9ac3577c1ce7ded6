-- A CalDAV account or a subscription, by a digest of its address and user: the address may be a secret.
CREATE TABLE calendar_accounts (
    key TEXT PRIMARY KEY,
    synced REAL NOT NULL
);

CREATE TABLE calendar_collections (
    account TEXT NOT NULL REFERENCES calendar_accounts ON DELETE CASCADE,
    address TEXT NOT NULL,
    title TEXT NOT NULL,
    kinds TEXT NOT NULL,
    writable INTEGER NOT NULL,
    token TEXT,
    PRIMARY KEY (account, address)
);

CREATE TABLE calendar_resources (
    account TEXT NOT NULL,
    address TEXT NOT NULL,
    href TEXT NOT NULL,
    etag TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (account, address, href),
    FOREIGN KEY (account, address) REFERENCES calendar_collections ON DELETE CASCADE
);
