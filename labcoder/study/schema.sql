-- Format 1; the files in migrations/ lead from it to today's, also for a new study.
-- Rows are appended, never overwritten. Each belongs to the action that made it and
-- counts unless that action is undone; where several rows speak of one thing, the last one holds.
-- Every `id` is a random 62-bit number, and so unique across computers. `seq` and `number` only
-- give an order within this study.

CREATE TABLE action (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    time TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX action_undone ON action (seq) WHERE undone;
CREATE VIEW undone AS SELECT seq FROM action WHERE undone;

-- The study's id, and what is not worth a history: who is coding, and where each coder stopped.
CREATE TABLE state (name TEXT PRIMARY KEY, value INTEGER NOT NULL);

CREATE TABLE settings (
    seq INTEGER PRIMARY KEY,
    json TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);

-- A document, code or run that was removed.
CREATE TABLE removal (thing INTEGER NOT NULL, action INTEGER NOT NULL REFERENCES action);
CREATE VIEW removed AS SELECT thing FROM removal WHERE action NOT IN undone;

CREATE TABLE item (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    task TEXT NOT NULL,
    rubric TEXT NOT NULL,
    levels TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);

CREATE TABLE document (
    id INTEGER PRIMARY KEY,
    number INTEGER NOT NULL,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);
CREATE INDEX document_number ON document (number);
CREATE VIEW live_document AS
    SELECT * FROM document WHERE action NOT IN undone AND id NOT IN removed;

CREATE TABLE attribute (
    seq INTEGER PRIMARY KEY,
    document INTEGER NOT NULL REFERENCES document ON DELETE CASCADE,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);
CREATE INDEX attribute_document ON attribute (document);

CREATE TABLE segment (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL REFERENCES document ON DELETE CASCADE,
    position INTEGER NOT NULL,
    paragraph INTEGER NOT NULL,
    origin TEXT NOT NULL,
    item INTEGER REFERENCES item,
    attributes TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX segment_order ON segment (document, position);

CREATE TABLE coder (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL REFERENCES action
);

CREATE TABLE coder_name (
    seq INTEGER PRIMARY KEY,
    coder INTEGER NOT NULL REFERENCES coder ON DELETE CASCADE,
    name TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);

CREATE TABLE code (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('presence', 'category', 'scale')),
    action INTEGER NOT NULL REFERENCES action
);

-- `revision` rises when wording that has been coded under changes, not for a name, colour or key.
CREATE TABLE code_version (
    seq INTEGER PRIMARY KEY,
    code INTEGER NOT NULL REFERENCES code ON DELETE CASCADE,
    name TEXT NOT NULL,
    levels TEXT NOT NULL,
    colour TEXT NOT NULL,
    key TEXT NOT NULL,
    revision INTEGER NOT NULL,
    summary TEXT NOT NULL,
    definition TEXT NOT NULL,
    rules TEXT NOT NULL,
    examples TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);

-- Its time is its action's. Undone codings stay, as history.
CREATE TABLE coding (
    seq INTEGER PRIMARY KEY,
    id INTEGER NOT NULL,
    segment INTEGER NOT NULL REFERENCES segment ON DELETE CASCADE,
    code INTEGER NOT NULL REFERENCES code ON DELETE CASCADE,
    coder INTEGER NOT NULL REFERENCES coder ON DELETE CASCADE,
    level TEXT NOT NULL,
    revision INTEGER NOT NULL,
    basis TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);
CREATE INDEX coding_segment ON coding (segment);
CREATE INDEX coding_code ON coding (code, coder);

-- The decision on a disagreement. It is no coder's label.
CREATE TABLE settlement (
    seq INTEGER PRIMARY KEY,
    id INTEGER NOT NULL,
    segment INTEGER NOT NULL REFERENCES segment ON DELETE CASCADE,
    code INTEGER NOT NULL REFERENCES code ON DELETE CASCADE,
    level TEXT NOT NULL,
    reason TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);
CREATE INDEX settlement_segment ON settlement (segment);

CREATE TABLE draw (
    id INTEGER PRIMARY KEY,
    json TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);

-- A document is placed once and never moves, so the hold-out only grows.
CREATE TABLE placement (
    document INTEGER PRIMARY KEY REFERENCES document ON DELETE CASCADE,
    side TEXT NOT NULL,
    given INTEGER NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);

CREATE TABLE run (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    json TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);
