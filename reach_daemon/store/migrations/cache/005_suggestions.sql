-- Whether the model takes a line of minutes for an action item. The key is a hash of the line and the question.
CREATE TABLE suggestions (key TEXT PRIMARY KEY, accepted INTEGER NOT NULL) WITHOUT ROWID
