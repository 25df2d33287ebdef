-- Times are Unix microseconds. Columns named data hold the JSON of a type in package record.

CREATE TABLE messages (
    seq         {{sequence}} PRIMARY KEY,
    owner       TEXT NOT NULL,
    channel     TEXT NOT NULL,
    room        TEXT NOT NULL,
    thread      TEXT NOT NULL,
    id          TEXT NOT NULL,
    kind        TEXT NOT NULL,
    agent       TEXT NOT NULL,
    author_id   TEXT NOT NULL,
    author_name TEXT NOT NULL,
    at          BIGINT NOT NULL,
    flags       INTEGER NOT NULL,
    reply_to    TEXT NOT NULL,
    reply_seq   BIGINT NOT NULL,
    reply_agent TEXT NOT NULL,
    tags        TEXT NOT NULL, -- one to a line
    metadata    TEXT NOT NULL, -- JSON, or empty
    text        TEXT NOT NULL
);
CREATE UNIQUE INDEX messages_by_id ON messages (id, room, channel, owner);
CREATE INDEX messages_by_room ON messages (room, channel, owner, seq);
CREATE INDEX messages_by_thread ON messages (thread, room, channel, owner, seq) WHERE thread <> '';

-- The ids that platforms gave to the agents' posts.
CREATE TABLE aliases (
    alias   TEXT NOT NULL,
    room    TEXT NOT NULL,
    channel TEXT NOT NULL,
    owner   TEXT NOT NULL,
    id      TEXT NOT NULL,
    PRIMARY KEY (alias, room, channel, owner)
) {{clustered}};

CREATE TABLE stories (
    seq   BIGINT NOT NULL,
    agent TEXT NOT NULL,
    state TEXT NOT NULL,
    turn  TEXT NOT NULL,
    wake  TEXT,          -- JSON while the state is open
    steps TEXT NOT NULL, -- JSON Lines
    PRIMARY KEY (seq, agent)
) {{clustered}};
CREATE INDEX stories_open ON stories (agent, seq) WHERE wake IS NOT NULL;
CREATE INDEX stories_failed ON stories (agent, seq) WHERE state = 'failed';

CREATE TABLE seats (
    agent   TEXT NOT NULL,
    channel TEXT NOT NULL,
    room    TEXT NOT NULL,
    thread  TEXT NOT NULL,
    version BIGINT NOT NULL,
    data    TEXT NOT NULL,
    PRIMARY KEY (room, thread, channel, agent)
) {{clustered}};

-- An agent's small records, which a restart loads whole. They share a table so
-- that a commit has few pages to write.
CREATE TABLE items (
    agent TEXT NOT NULL,
    kind  TEXT NOT NULL, -- post, hold, counter, cursor:CHANNEL, or latest
    name  TEXT NOT NULL,
    data  TEXT NOT NULL,
    PRIMARY KEY (agent, kind, name)
) {{clustered}};

CREATE TABLE journal (
    agent TEXT NOT NULL,
    turn  TEXT NOT NULL,
    n     INTEGER NOT NULL,
    data  TEXT NOT NULL,
    PRIMARY KEY (agent, turn, n)
);

CREATE TABLE alerts (
    at    BIGINT NOT NULL,
    agent TEXT NOT NULL,
    text  TEXT NOT NULL
);
CREATE INDEX alerts_by_time ON alerts (at);
