"""The journal's tables. Released migrations are never edited."""

MIGRATIONS = (
    """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

    CREATE TABLE events (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,  -- order of arrival here, for cursors
        id TEXT NOT NULL UNIQUE,
        clock INTEGER NOT NULL,
        kind TEXT NOT NULL,  -- empty if this version does not understand the event
        subject TEXT,
        thread TEXT,
        session TEXT,
        ref TEXT NOT NULL,
        sealed INTEGER NOT NULL,
        line TEXT NOT NULL
    );
    CREATE INDEX events_by_subject ON events (subject) WHERE subject IS NOT NULL;
    CREATE INDEX events_by_session ON events (session, clock) WHERE session IS NOT NULL;
    CREATE INDEX events_by_thread ON events (thread, clock);
    CREATE INDEX events_unsealed ON events (ref) WHERE NOT sealed;
    CREATE TABLE segments (ref TEXT, path TEXT, PRIMARY KEY (ref, path)) WITHOUT ROWID;
    CREATE TABLE purged (name TEXT PRIMARY KEY) WITHOUT ROWID;

    -- What the events mean. Rebuilt from them.
    CREATE TABLE memories (
        id TEXT PRIMARY KEY,
        kind TEXT NOT NULL,
        text TEXT NOT NULL,
        why TEXT,
        scope TEXT NOT NULL,
        thread TEXT,
        status TEXT NOT NULL,
        pinned INTEGER NOT NULL,
        suggested INTEGER NOT NULL,
        origin TEXT NOT NULL,
        author TEXT NOT NULL,
        session TEXT,
        time INTEGER NOT NULL,
        clock INTEGER NOT NULL,
        fingerprint TEXT NOT NULL,
        details TEXT NOT NULL
    );
    CREATE INDEX memories_by_fingerprint ON memories (fingerprint);
    CREATE INDEX memories_by_kind ON memories (status, suggested, kind, clock, scope, thread);
    CREATE INDEX memories_by_thread ON memories (thread, status, suggested, kind, clock, scope);
    CREATE INDEX memories_shared ON memories (status, suggested, kind, clock, scope)
        WHERE scope != 'branch';
    CREATE INDEX memories_pinned ON memories (clock) WHERE pinned;
    CREATE TABLE threads (
        id TEXT PRIMARY KEY,
        type TEXT NOT NULL,
        name TEXT NOT NULL,
        state TEXT NOT NULL,
        parent TEXT,
        time INTEGER NOT NULL,
        clock INTEGER NOT NULL,
        details TEXT NOT NULL
    );
    CREATE INDEX threads_by_name ON threads (name);
    CREATE TABLE relations (
        id TEXT PRIMARY KEY,
        kind TEXT NOT NULL,
        source TEXT NOT NULL,
        target TEXT NOT NULL,
        commit_id TEXT,
        until INTEGER NOT NULL,
        through INTEGER NOT NULL,
        at INTEGER NOT NULL,
        ends INTEGER NOT NULL,
        retracted TEXT,
        clock INTEGER NOT NULL,
        details TEXT NOT NULL
    );
    CREATE INDEX relations_by_source ON relations (source);
    CREATE INDEX relations_by_target ON relations (target, clock);
    CREATE TABLE views (
        viewer TEXT, source TEXT, until INTEGER, todos_until INTEGER, PRIMARY KEY (viewer, source)
    ) WITHOUT ROWID;
    CREATE TABLE commits (
        id TEXT PRIMARY KEY,
        thread TEXT NOT NULL,
        patch TEXT,
        authorship TEXT,
        clock INTEGER NOT NULL,
        details TEXT NOT NULL
    );
    CREATE INDEX commits_by_patch ON commits (patch);
    CREATE INDEX commits_by_authorship ON commits (authorship);
    CREATE INDEX commits_by_thread ON commits (thread, clock);
    CREATE TABLE states (
        session TEXT NOT NULL,
        thread TEXT NOT NULL,
        worktree TEXT NOT NULL,
        time INTEGER NOT NULL,
        clock INTEGER NOT NULL,
        weight INTEGER NOT NULL,
        state TEXT NOT NULL,
        PRIMARY KEY (session, thread)
    );
    CREATE INDEX states_by_thread ON states (thread, clock);
    CREATE TABLE instructions (
        fingerprint TEXT, session TEXT, PRIMARY KEY (fingerprint, session)
    ) WITHOUT ROWID;

    -- What only this clone knows about its branches and sessions.
    CREATE TABLE branches (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        worktree TEXT,
        thread TEXT,
        is_live INTEGER NOT NULL,
        tip TEXT,
        remote_tips TEXT,
        mark TEXT,
        stamps TEXT,
        origin INTEGER,
        start TEXT,
        seen_at INTEGER NOT NULL,
        moved_at INTEGER NOT NULL,
        pending INTEGER NOT NULL DEFAULT 0,
        examined TEXT,  -- its tips when git was last asked what had arrived
        made TEXT,
        work TEXT
    );
    CREATE INDEX branches_by_name ON branches (name);
    CREATE INDEX branches_by_thread ON branches (thread);
    CREATE INDEX branches_pending ON branches (thread) WHERE pending;
    CREATE TABLE former_names (name TEXT PRIMARY KEY, branch INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE reverts (
        thread TEXT, commit_id TEXT, undone_by TEXT, PRIMARY KEY (thread, commit_id, undone_by)
    ) WITHOUT ROWID;
    CREATE TABLE sessions (
        id TEXT PRIMARY KEY,
        client TEXT,
        transcript TEXT,
        process INTEGER,
        worktree TEXT,
        thread TEXT,  -- the one that it was last briefed on
        predecessor TEXT,
        ended TEXT,
        time INTEGER NOT NULL DEFAULT 0,
        changes INTEGER NOT NULL DEFAULT 0,
        summarised INTEGER NOT NULL DEFAULT 0,
        mined INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX sessions_by_time ON sessions (time);
    CREATE INDEX sessions_to_summarise ON sessions (time) WHERE summarised < changes;
    CREATE INDEX sessions_to_mine ON sessions (time) WHERE mined < changes;
    CREATE TABLE told (session TEXT, item TEXT, PRIMARY KEY (session, item)) WITHOUT ROWID;
    CREATE TABLE injections (
        session TEXT NOT NULL, time INTEGER NOT NULL, reason TEXT NOT NULL, text TEXT NOT NULL
    );
    CREATE INDEX injections_by_session ON injections (session);
    CREATE TABLE calls (
        id TEXT PRIMARY KEY, session TEXT NOT NULL, folder TEXT NOT NULL, time INTEGER NOT NULL
    ) WITHOUT ROWID
    """,
    """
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
    """,
    """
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
        line TEXT NOT NULL,
        is_imported INTEGER NOT NULL  -- held by an import, so no remote has it
    );
    -- Sessions that a purge took steps from, until they have been indexed again.
    CREATE TABLE thinned (session TEXT PRIMARY KEY) WITHOUT ROWID
    """,
    """CREATE INDEX memories_written_out ON memories (clock) WHERE instr(details, '"written_to"')""",
    """
    -- The redacted code of anchors that were made while it was uncommitted.
    CREATE TABLE anchored_texts (
        memory TEXT NOT NULL, anchor TEXT NOT NULL, text TEXT NOT NULL, UNIQUE (memory, anchor)
    );
    CREATE INDEX anchored_texts_by_anchor ON anchored_texts (anchor)
    """,
    """
    CREATE INDEX memories_standing ON memories (clock) WHERE instr(details, '"standing":true');
    CREATE INDEX memories_by_session ON memories (session, clock) WHERE session IS NOT NULL
    """,
)
