CREATE TABLE cameras (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    chosen_by TEXT NOT NULL CHECK (chosen_by IN ('view', 'user', 'apart'))
);
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    sha256 TEXT NOT NULL UNIQUE,
    camera INTEGER REFERENCES cameras,
    path TEXT NOT NULL,
    name TEXT NOT NULL,
    started TEXT,
    seconds REAL NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    status TEXT NOT NULL,
    epoch REAL NOT NULL,
    sort_key TEXT NOT NULL,
    state TEXT NOT NULL
);
CREATE TABLE views (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    typical INTEGER NOT NULL DEFAULT 0,
    view BLOB NOT NULL
);
CREATE TABLE paths (
    path BLOB PRIMARY KEY,
    stamp TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    identity TEXT NOT NULL
);
CREATE TABLE events (
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    start REAL NOT NULL,
    end REAL NOT NULL,
    score REAL NOT NULL,
    reasons TEXT NOT NULL,
    picture TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE TABLE visits (
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    id INTEGER NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    score REAL NOT NULL,
    label TEXT,
    x0 REAL,
    y0 REAL,
    x1 REAL,
    y1 REAL,
    picture TEXT NOT NULL,
    path TEXT NOT NULL
);
CREATE INDEX paths_by_content ON paths (sha256);
CREATE INDEX events_by_file ON events (file);
CREATE INDEX visits_by_file ON visits (file);
