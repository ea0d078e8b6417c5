-- Who was at the keyboard. Unknown for the actions of earlier formats.
ALTER TABLE action ADD COLUMN coder INTEGER;

-- When a label was given, in microseconds since 1970, on whichever computer. Of one coder's labels
-- for a sentence the highest stamp holds, so the order in which packets arrive does not matter.
ALTER TABLE coding ADD COLUMN stamp INTEGER NOT NULL DEFAULT 0;
UPDATE coding SET stamp = old.stamp FROM (
    SELECT coding.seq, coding.seq + max(
        CAST((julianday(time) - 2440587.5) * 86400000 AS INTEGER) * 1000
    ) OVER (ORDER BY coding.seq) AS stamp
    FROM coding JOIN action ON action.seq = coding.action
) AS old WHERE old.seq = coding.seq;

-- An item's entry after it was edited.
CREATE TABLE item_version (
    seq INTEGER PRIMARY KEY,
    item INTEGER NOT NULL REFERENCES item ON DELETE CASCADE,
    name TEXT NOT NULL,
    task TEXT NOT NULL,
    rubric TEXT NOT NULL,
    levels TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);

-- A code was retired or brought back. `successor` is the code that it was merged into.
CREATE TABLE retirement (
    seq INTEGER PRIMARY KEY,
    code INTEGER NOT NULL REFERENCES code ON DELETE CASCADE,
    retired INTEGER NOT NULL,
    successor INTEGER REFERENCES code ON DELETE CASCADE,
    action INTEGER NOT NULL REFERENCES action
);

-- A coder was shown another's label or a model's doubt. Her later labels there have this basis.
-- What was seen cannot be unseen, so these rows belong to no action.
CREATE TABLE sighting (
    segment INTEGER NOT NULL REFERENCES segment ON DELETE CASCADE,
    code INTEGER NOT NULL,
    coder INTEGER NOT NULL,
    basis TEXT NOT NULL,
    PRIMARY KEY (segment, code, coder)
) WITHOUT ROWID;

-- A coder's memo or flag, or a sentence chosen as an example of a code. Empty text takes it back.
CREATE TABLE note (
    seq INTEGER PRIMARY KEY,
    id INTEGER NOT NULL,
    segment INTEGER NOT NULL REFERENCES segment ON DELETE CASCADE,
    coder INTEGER NOT NULL REFERENCES coder ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('memo', 'flag', 'example')),
    code INTEGER REFERENCES code ON DELETE CASCADE,
    text TEXT NOT NULL,
    stamp INTEGER NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);
CREATE INDEX note_segment ON note (segment);

-- A reliability round: its documents and coders, as ids.
CREATE TABLE round (
    seq INTEGER PRIMARY KEY,
    json TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);

-- A packet or sheet that went out: for whom, and under which revisions of the codes.
CREATE TABLE handout (
    seq INTEGER PRIMARY KEY,
    json TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);

-- A version of a sheet that was merged. Unlike a packet's, its labels have no ids of their own.
CREATE TABLE merged_sheet (json TEXT NOT NULL, action INTEGER NOT NULL REFERENCES action);

-- A category got another name, which labels that are still out in packets and sheets follow.
CREATE TABLE renaming (
    seq INTEGER PRIMARY KEY,
    code INTEGER NOT NULL REFERENCES code ON DELETE CASCADE,
    old TEXT NOT NULL,
    new TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);
