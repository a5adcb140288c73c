"""The journal's tables for what ties memories to code. None of it leaves this clone."""

from hindmark.store import meta

CHECK_WANTED = meta.CHECK_WANTED

TABLES = """
    -- What brings a memory to mind: a file that it is about, or a word for what it rejects.
    CREATE TABLE cues (cue TEXT, memory TEXT, weight REAL, PRIMARY KEY (cue, memory)) WITHOUT ROWID;
    CREATE INDEX cues_by_memory ON cues (memory);
    CREATE TABLE dead_ends (memory TEXT PRIMARY KEY, needs TEXT NOT NULL, idea TEXT NOT NULL);
    CREATE TABLE uncued (memory TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TRIGGER memory_saved AFTER INSERT ON memories BEGIN
        INSERT OR REPLACE INTO uncued VALUES (new.id);
        INSERT OR REPLACE INTO unsought VALUES (new.id);
    END;
    CREATE TRIGGER memory_dropped AFTER DELETE ON memories
        BEGIN INSERT OR REPLACE INTO uncued VALUES (old.id); END;

    -- The anchors of memories that came without any: mined, imported or read from the bank.
    CREATE TABLE found_anchors (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,  -- for the cursor of each worktree's checks
        memory TEXT NOT NULL UNIQUE,
        fingerprint TEXT NOT NULL,
        anchors TEXT NOT NULL
    );
    CREATE TABLE unsought (memory TEXT PRIMARY KEY) WITHOUT ROWID;  -- may lack those still
    -- Memories written in a turn, to be anchored again when it ends.
    CREATE TABLE unsettled (
        memory TEXT PRIMARY KEY, session TEXT NOT NULL, root TEXT NOT NULL, clock INTEGER NOT NULL
    ) WITHOUT ROWID;
    -- The last exact check of each anchor in each worktree.
    CREATE TABLE checks (
        memory TEXT,
        anchor TEXT,
        root TEXT,
        state TEXT NOT NULL,
        reason TEXT NOT NULL,
        path TEXT NOT NULL,  -- where it was found
        signature TEXT NOT NULL,
        digest TEXT,
        head TEXT,
        PRIMARY KEY (memory, anchor, root)
    ) WITHOUT ROWID;
    CREATE INDEX checks_by_path ON checks (root, path, signature);
    CREATE INDEX checks_doubted ON checks (root, memory) WHERE state != 'fresh';
    -- Errors that a session got past, by a digest of their message.
    CREATE TABLE recoveries (
        error TEXT, session TEXT, time INTEGER NOT NULL, sequel TEXT NOT NULL,
        PRIMARY KEY (error, session)
    ) WITHOUT ROWID
"""
