"""Format 1, as it was released. This script never changes."""

SCRIPT = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value);

CREATE TABLE genres (
    id INTEGER PRIMARY KEY,
    slug TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    domain TEXT,                -- the person's choice, which comes before heard_domain
    heard_domain TEXT NOT NULL,
    merged_into TEXT,
    active INTEGER NOT NULL     -- 0 once its adding is undone
);

CREATE TABLE folders (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,  -- absolute, ending in a separator
    path_key TEXT NOT NULL,
    is_root INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE pieces (
    id INTEGER PRIMARY KEY,
    removed INTEGER NOT NULL DEFAULT 0,
    offline INTEGER NOT NULL DEFAULT 0,  -- 1: the file is missing; 2: the tune left its file
    kind TEXT NOT NULL DEFAULT '',
    error TEXT,
    file_slugs TEXT NOT NULL DEFAULT '',
    tag_slugs TEXT NOT NULL DEFAULT '',  -- file_slugs, less what suggested_genres mean
    tag_domains TEXT NOT NULL DEFAULT '',
    tag_unknown INTEGER NOT NULL DEFAULT 0,
    folder_id INTEGER NOT NULL REFERENCES folders,
    name BLOB NOT NULL,
    number INTEGER NOT NULL,
    stamp TEXT NOT NULL DEFAULT '',      -- sizes and times of the file and its lyrics when read
    analysis TEXT NOT NULL DEFAULT '',   -- the version of its features; empty while it waits
    title_key TEXT NOT NULL DEFAULT '',
    artist_key TEXT NOT NULL DEFAULT '',
    album_key TEXT NOT NULL DEFAULT '',
    name_key TEXT NOT NULL DEFAULT '',
    file_genres_key TEXT NOT NULL DEFAULT '',
    title TEXT NOT NULL DEFAULT '',
    artist TEXT NOT NULL DEFAULT '',
    album TEXT NOT NULL DEFAULT '',
    seconds REAL,
    file_genres TEXT NOT NULL DEFAULT '[]',
    suggested_genres TEXT NOT NULL DEFAULT '[]',  -- written by GenreDesk from its own suggestion
    music_hash BLOB,
    lyrics_hash INTEGER NOT NULL DEFAULT 0,
    former_path BLOB,
    warnings TEXT NOT NULL DEFAULT '[]',
    write_error TEXT
);
CREATE INDEX pieces_by_place ON pieces (folder_id, name, number);
CREATE INDEX pieces_by_music ON pieces (music_hash, offline, name);
CREATE INDEX pieces_by_former_path ON pieces (former_path) WHERE former_path IS NOT NULL;
CREATE INDEX pieces_by_title ON pieces (title_key);
CREATE INDEX pieces_by_artist ON pieces (artist_key, album_key, name_key);
CREATE INDEX pieces_by_album ON pieces (album_key, folder_id, name_key);
CREATE INDEX pieces_by_kind ON pieces (kind);
CREATE INDEX pieces_by_file_genres ON pieces (file_genres_key);
CREATE INDEX pieces_removed ON pieces (removed) WHERE removed;

CREATE VIRTUAL TABLE search USING fts5 (
    title_key, artist_key, album_key, name_key, file_genres_key,
    content=pieces, content_rowid=id, columnsize=0, detail=none, prefix='1 2'
);
CREATE TRIGGER piece_added AFTER INSERT ON pieces BEGIN
    INSERT INTO suggestions (id) VALUES (new.id);
    INSERT INTO decisions (id) VALUES (new.id);
    INSERT INTO search (rowid, title_key, artist_key, album_key, name_key, file_genres_key)
    VALUES (new.id, new.title_key, new.artist_key, new.album_key, new.name_key,
            new.file_genres_key);
END;
CREATE TRIGGER piece_renamed
AFTER UPDATE OF title_key, artist_key, album_key, name_key, file_genres_key ON pieces
WHEN (old.title_key, old.artist_key, old.album_key, old.name_key, old.file_genres_key)
  != (new.title_key, new.artist_key, new.album_key, new.name_key, new.file_genres_key) BEGIN
    INSERT INTO search (search, rowid, title_key, artist_key, album_key, name_key, file_genres_key)
    VALUES ('delete', old.id, old.title_key, old.artist_key, old.album_key, old.name_key,
            old.file_genres_key);
    INSERT INTO search (rowid, title_key, artist_key, album_key, name_key, file_genres_key)
    VALUES (new.id, new.title_key, new.artist_key, new.album_key, new.name_key,
            new.file_genres_key);
END;

-- Files that proved not to be music, so that a rescan need not open them again.
CREATE TABLE passed_over (
    folder_id INTEGER NOT NULL REFERENCES folders,
    name BLOB NOT NULL,
    stamp TEXT NOT NULL,
    PRIMARY KEY (folder_id, name)
) WITHOUT ROWID;

CREATE TABLE features (id INTEGER PRIMARY KEY REFERENCES pieces, packed BLOB NOT NULL);

CREATE TABLE predictions (
    id INTEGER PRIMARY KEY REFERENCES pieces,
    model TEXT NOT NULL,
    own TEXT NOT NULL,  -- from the content alone
    shown TEXT          -- after the library's evidence, where there is any
);
CREATE INDEX predictions_by_model ON predictions (model);

CREATE TABLE portraits (
    id INTEGER PRIMARY KEY REFERENCES pieces,
    model TEXT NOT NULL,  -- the bundled one, on which a personal model builds
    medium TEXT NOT NULL,
    packed BLOB NOT NULL
);

CREATE TABLE suggestions (
    id INTEGER PRIMARY KEY REFERENCES pieces,
    suggestion TEXT NOT NULL DEFAULT '',
    genre TEXT NOT NULL DEFAULT '',
    confidence REAL NOT NULL DEFAULT 0,
    domain TEXT NOT NULL DEFAULT '',
    domain_confidence REAL NOT NULL DEFAULT 0,
    own_genre TEXT NOT NULL DEFAULT '',
    own_confidence REAL NOT NULL DEFAULT 0,
    own_domain TEXT NOT NULL DEFAULT '',
    own_domain_confidence REAL NOT NULL DEFAULT 0,
    priority REAL NOT NULL DEFAULT 0,  -- the higher, the sooner it is reviewed
    evidence_hash INTEGER              -- of the evidence weighed; null forces a new weighing
);
CREATE INDEX suggestions_by_answer ON suggestions (suggestion, confidence);
CREATE INDEX suggestions_by_confidence ON suggestions (confidence);
CREATE INDEX suggestions_for_review ON suggestions (priority DESC, confidence);

-- Pieces whose news their album and artist have yet to hear, and those yet to be weighed again.
CREATE TABLE changed (id INTEGER PRIMARY KEY);
CREATE TABLE unsettled (id INTEGER PRIMARY KEY);

CREATE TABLE decisions (
    id INTEGER PRIMARY KEY REFERENCES pieces,
    genres TEXT NOT NULL DEFAULT '',
    origin TEXT NOT NULL DEFAULT '',
    words TEXT NOT NULL DEFAULT '',  -- tags and note, folded for searching
    tags TEXT NOT NULL DEFAULT '[]',
    note TEXT NOT NULL DEFAULT ''
);
CREATE INDEX decisions_by_genres ON decisions (genres);

-- Pieces whose own tags the person vouches for, so that retraining learns from them.
CREATE TABLE trusted (id INTEGER PRIMARY KEY REFERENCES pieces);

CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    count INTEGER NOT NULL DEFAULT 0,
    undone INTEGER NOT NULL DEFAULT 0,
    first_turn INTEGER NOT NULL,  -- every do, undo and redo takes the next turn
    turn INTEGER NOT NULL
);
CREATE INDEX batches_by_turn ON batches (turn);

CREATE TABLE genres_journal (
    batch_id INTEGER, id INTEGER,
    old_name, old_domain, old_merged_into, old_active,
    new_name, new_domain, new_merged_into, new_active,
    PRIMARY KEY (batch_id, id)
) WITHOUT ROWID;
CREATE TABLE folders_journal (
    batch_id INTEGER, id INTEGER, old_is_root, new_is_root, PRIMARY KEY (batch_id, id)
) WITHOUT ROWID;
CREATE TABLE pieces_journal (
    batch_id INTEGER, id INTEGER, old_folder_id, old_removed, new_folder_id, new_removed,
    PRIMARY KEY (batch_id, id)
) WITHOUT ROWID;
CREATE TABLE decisions_journal (
    batch_id INTEGER, id INTEGER,
    old_genres, old_tags, old_note, old_words, old_origin,
    new_genres, new_tags, new_note, new_words, new_origin,
    PRIMARY KEY (batch_id, id)
) WITHOUT ROWID;

-- Each file of a write, with its genre before and after; see tagfiles.journal.
CREATE TABLE writes_journal (
    place INTEGER PRIMARY KEY,
    batch_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    keep_dates INTEGER NOT NULL,
    old TEXT NOT NULL,
    new TEXT NOT NULL,
    UNIQUE (batch_id, id)
);
-- Retagged copies that may be on the disk at this moment.
CREATE TABLE copies (
    path BLOB PRIMARY KEY,
    batch_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    is_replay INTEGER NOT NULL
);
"""
