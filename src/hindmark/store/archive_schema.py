"""The archive's tables. Released migrations are never edited."""

MIGRATIONS = (
    """
    CREATE TABLE projects (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        folder TEXT NOT NULL,
        store TEXT NOT NULL,
        time INTEGER NOT NULL,
        is_private INTEGER NOT NULL  -- as last seen, since its settings are deleted with it
    );
    CREATE TABLE transcripts (
        path TEXT PRIMARY KEY,
        client TEXT NOT NULL,
        session TEXT NOT NULL,
        folder TEXT NOT NULL,
        is_fork INTEGER NOT NULL,
        project TEXT,
        journal TEXT,
        version TEXT,
        offset INTEGER NOT NULL DEFAULT 0,
        proof TEXT,
        context TEXT,
        skipped INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE messages (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        source TEXT NOT NULL UNIQUE,
        project TEXT NOT NULL,
        client TEXT NOT NULL,
        session TEXT NOT NULL,
        agent TEXT,
        branch TEXT,
        role TEXT NOT NULL,
        time INTEGER NOT NULL,
        text TEXT NOT NULL
    );
    CREATE INDEX messages_by_session ON messages (session, time);
    CREATE INDEX messages_by_project ON messages (project, seq, session);
    CREATE TABLE purged (name TEXT PRIMARY KEY) WITHOUT ROWID
    """,
    """
    CREATE TABLE cursors (
        path TEXT NOT NULL,
        client TEXT NOT NULL,
        session TEXT NOT NULL,
        folder TEXT NOT NULL,
        is_fork INTEGER NOT NULL,
        project TEXT,
        journal TEXT,
        version TEXT,
        offset INTEGER NOT NULL DEFAULT 0,
        proof TEXT,
        context TEXT,
        skipped INTEGER NOT NULL DEFAULT 0,
        sharer TEXT NOT NULL DEFAULT '',
        PRIMARY KEY (path, sharer)
    );
    INSERT INTO cursors SELECT *, '' FROM transcripts;
    DROP TABLE transcripts;
    ALTER TABLE cursors RENAME TO transcripts;
    CREATE INDEX transcripts_by_session ON transcripts (session);
    CREATE TABLE tenancies (
        folder TEXT NOT NULL,
        project TEXT NOT NULL,
        first INTEGER NOT NULL,
        last INTEGER NOT NULL,
        PRIMARY KEY (folder, project, first)
    );
    INSERT INTO tenancies SELECT folder, id, time, time FROM projects;
    CREATE TABLE identities (
        project TEXT PRIMARY KEY,
        birthmark TEXT NOT NULL,
        root_commit TEXT,
        successor TEXT
    )
    """,
    """
    CREATE TABLE model_calls (
        time INTEGER NOT NULL,
        project TEXT NOT NULL,
        session TEXT NOT NULL,
        program TEXT NOT NULL,
        characters INTEGER NOT NULL,
        is_automatic INTEGER NOT NULL,
        error TEXT,
        is_unavailable INTEGER NOT NULL
    );
    CREATE INDEX model_calls_by_session ON model_calls (session)
    """,
)
