"""The journal's tables for what is shared through a remote."""

TABLES = """
    CREATE INDEX events_publishable ON events (id) WHERE ref = 'memory';
    CREATE INDEX events_marking ON events (id) WHERE kind = 'purge';
    -- The events and subjects that have ever left this clone or come from a remote. From receipts.
    CREATE TABLE published (name TEXT PRIMARY KEY) WITHOUT ROWID;

    -- The remote as it was last read. Any of this can be read again.
    CREATE TABLE remote_files (ref TEXT, path TEXT, object TEXT, PRIMARY KEY (ref, path)) WITHOUT ROWID;
    CREATE TABLE remote_events (id TEXT PRIMARY KEY, ref TEXT NOT NULL) WITHOUT ROWID;
    -- Its events that have not been let in.
    CREATE TABLE arrivals (
        id TEXT PRIMARY KEY,
        ref TEXT NOT NULL,
        kind TEXT NOT NULL,
        state TEXT NOT NULL,  -- ready, held or newer
        reason TEXT,
        subject TEXT,
        session TEXT,
        line TEXT NOT NULL
    );
    -- Sessions that a purge took steps from, until they have been indexed again.
    CREATE TABLE thinned (session TEXT PRIMARY KEY) WITHOUT ROWID
"""
