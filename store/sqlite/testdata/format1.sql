-- A dump of a store that Gavel wrote in format 1. Do not edit it.
BEGIN TRANSACTION;
CREATE TABLE alerts (
    at    BIGINT NOT NULL,
    agent TEXT NOT NULL,
    text  TEXT NOT NULL
);
INSERT INTO "alerts" VALUES(1772366400000000,'ada','80% of the budget is spent');
CREATE TABLE aliases (
    alias   TEXT NOT NULL,
    room    TEXT NOT NULL,
    channel TEXT NOT NULL,
    owner   TEXT NOT NULL,
    id      TEXT NOT NULL,
    PRIMARY KEY (alias, room, channel, owner)
) WITHOUT ROWID;
INSERT INTO "aliases" VALUES('platform-id','#ops','irc','ada','p1');
CREATE TABLE items (
    agent TEXT NOT NULL,
    kind  TEXT NOT NULL, -- post, hold, counter, cursor:CHANNEL, or latest
    name  TEXT NOT NULL,
    data  TEXT NOT NULL,
    PRIMARY KEY (agent, kind, name)
) WITHOUT ROWID;
INSERT INTO "items" VALUES('','latest','','4');
INSERT INTO "items" VALUES('ada','counter','{"kind":"daily-tokens","name":"irc:#ops"}','{"kind":"daily-tokens","name":"irc:#ops","expires":"2026-03-01T12:01:00Z","told":"2026-03-01T12:00:00Z","spent":900,"extra":100}');
INSERT INTO "items" VALUES('ada','cursor:irc','#ops','q2');
INSERT INTO "items" VALUES('ada','hold','{"source":"wait","scope":"model","target":"main"}','{"source":"wait","scope":"model","target":"main","reason":"busy","since":"2026-03-01T12:00:00Z","until":"2026-03-01T12:01:00Z"}');
INSERT INTO "items" VALUES('ada','post','p1','{"id":"p1","channel":"irc","room":"#ops","kind":"reply","text":"On it.","reply_to":"q1","serial":2,"created":"2026-03-01T12:00:00Z","about":1,"turn":"t1","backs":{"turn":"t1","seqs":[1],"about":1,"reply_to":"q1","owed":true},"part":1,"tries":2,"sending":"2026-03-01T12:01:00Z","doubt_since":"2026-03-01T12:00:00Z","not_before":"2026-03-01T12:01:00Z"}');
CREATE TABLE journal (
    agent TEXT NOT NULL,
    turn  TEXT NOT NULL,
    n     INTEGER NOT NULL,
    data  TEXT NOT NULL,
    PRIMARY KEY (agent, turn, n)
);
INSERT INTO "journal" VALUES('ada','t1',0,'{"progress":"eyJyb2xlIjoiYXNzaXN0YW50In0="}');
INSERT INTO "journal" VALUES('ada','t1',1,'{"call":"0.0","result":{"text":"Sent.","ok":true}}');
CREATE TABLE messages (
    seq         INTEGER PRIMARY KEY,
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
INSERT INTO "messages" VALUES(1,'ada','irc','#ops','','q1','message','','irc:kim','Kim',1772366400000000,10,'',0,'','chat:mention
chat:group','{"account":"kim"}','ada: deploy');
INSERT INTO "messages" VALUES(2,'ada','irc','#ops','','p1','reply','ada','agent:ada','ada',1772366400000000,1,'q1',1,'','','','On it.');
INSERT INTO "messages" VALUES(3,'ada','irc','#ops','','q2','message','','irc:kim','Kim',1772366460000000,2,'',0,'','','','ok');
CREATE TABLE migrations (version INTEGER PRIMARY KEY);
INSERT INTO "migrations" VALUES(1);
CREATE TABLE seats (
    agent   TEXT NOT NULL,
    channel TEXT NOT NULL,
    room    TEXT NOT NULL,
    thread  TEXT NOT NULL,
    version BIGINT NOT NULL,
    data    TEXT NOT NULL,
    PRIMARY KEY (room, thread, channel, agent)
) WITHOUT ROWID;
INSERT INTO "seats" VALUES('ada','irc','#ops','',7,'{"channel":"irc","room":"#ops","version":7,"serial":2,"batches":[{"rule":"chatter","signature":"sig","due":"2026-03-01T12:00:00Z","deadline":"2026-03-01T12:01:00Z"}],"turn":{"id":"t1","attempt":2,"running":true,"ledger":{"replies":1,"acted":true,"unsafe":true,"in_doubt":1,"resumable":true},"posted":{"0.0":"p1"},"entries":2,"tries":1,"rearms":1,"retry_at":"2026-03-01T12:01:00Z"},"askers":["irc:kim"],"failure":{"at":"2026-03-01T12:00:00Z","seq":1,"code":"timeout"},"window":{"start":1,"omitted":5},"seen":1,"noticed":1,"bot_turns":1,"bot_reported":true,"quick_author":"irc:kim","quick_turns":2,"last_post":"2026-03-01T12:00:00Z"}');
CREATE TABLE stories (
    seq   BIGINT NOT NULL,
    agent TEXT NOT NULL,
    state TEXT NOT NULL,
    turn  TEXT NOT NULL,
    wake  TEXT,          -- JSON while the state is open
    steps TEXT NOT NULL, -- JSON Lines
    PRIMARY KEY (seq, agent)
) WITHOUT ROWID;
INSERT INTO "stories" VALUES(1,'ada','running','t1','{"seq":1,"id":"q1","channel":"irc","room":"#ops","author":{"id":"irc:kim","name":"Kim","guest":true},"size":11,"addressed":true,"owed":true,"exempt":true,"since":"2026-03-01T12:00:00Z","turn":"t1","crashes":1,"state":"running"}','{"at":"2026-03-01T12:00:00Z","state":"running","text":"turn t1"}
{"at":"2026-03-01T12:01:00Z","text":"tool deploy begins"}
');
INSERT INTO "stories" VALUES(3,'ada','pending','','{"seq":3,"id":"q2","channel":"irc","room":"#ops","author":{"id":"irc:kim","name":"Kim","guest":true},"size":2,"quick":true,"since":"2026-03-01T12:01:00Z","batch":"chatter","state":"pending"}','');
CREATE UNIQUE INDEX messages_by_id ON messages (id, room, channel, owner);
CREATE INDEX messages_by_room ON messages (room, channel, owner, seq);
CREATE INDEX messages_by_thread ON messages (thread, room, channel, owner, seq) WHERE thread <> '';
CREATE INDEX stories_open ON stories (agent, seq) WHERE wake IS NOT NULL;
CREATE INDEX stories_failed ON stories (agent, seq) WHERE state = 'failed';
CREATE INDEX alerts_by_time ON alerts (at);
COMMIT;
