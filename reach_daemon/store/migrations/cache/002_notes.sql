CREATE TABLE notes (
    file TEXT PRIMARY KEY,
    folder TEXT NOT NULL,
    path TEXT NOT NULL,
    stamp TEXT,  -- NULL for a note that is gone, until the index has dropped it
    size INTEGER NOT NULL,
    modified REAL NOT NULL,
    title TEXT NOT NULL,
    day TEXT NOT NULL,
    meeting INTEGER NOT NULL,
    problem TEXT,
    indexed INTEGER NOT NULL DEFAULT 0,
    embedded TEXT NOT NULL DEFAULT ''  -- the model that has seen this version
);
CREATE INDEX notes_to_index ON notes (stamp IS NULL, modified) WHERE NOT indexed;
CREATE INDEX notes_of_meetings ON notes (day) WHERE meeting;
CREATE INDEX notes_with_problems ON notes (file) WHERE problem IS NOT NULL;
CREATE INDEX notes_by_embedder ON notes (embedded, modified);

-- A digest stands for a model and a text, so a vector outlasts a rename and an edit elsewhere in its note.
CREATE TABLE vectors (digest BLOB PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE passages (
    file TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
    digest BLOB NOT NULL,
    PRIMARY KEY (file, digest)
) WITHOUT ROWID
