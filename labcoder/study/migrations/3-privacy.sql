-- A segment that came after its document belongs to an action: a later table's answer, or the
-- result of a split or join. `position` is only a sort key, and may be a fraction.
ALTER TABLE segment ADD COLUMN action INTEGER REFERENCES action;
CREATE INDEX segment_action ON segment (action) WHERE action IS NOT NULL;

-- A split or join retires the `old` segments, with their labels, and makes `new` ones.
CREATE TABLE recut (
    seq INTEGER PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('split', 'join')),
    old INTEGER NOT NULL REFERENCES segment ON DELETE CASCADE,
    new INTEGER NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);
CREATE INDEX recut_old ON recut (old);
CREATE VIEW live_segment AS SELECT * FROM segment
    WHERE (action IS NULL OR action NOT IN undone)
    AND id NOT IN (SELECT old FROM recut WHERE action NOT IN undone);

-- A word in a segment that may be a name. The row goes with the word, or stays as `kept`.
CREATE TABLE name_guess (
    segment INTEGER NOT NULL REFERENCES segment ON DELETE CASCADE,
    word TEXT NOT NULL,
    ground TEXT NOT NULL,
    kept INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (segment, word)
) WITHOUT ROWID;

-- Documents from earlier formats, which have not been searched for names.
CREATE TABLE unsearched (document INTEGER PRIMARY KEY REFERENCES document ON DELETE CASCADE);
INSERT INTO unsearched SELECT id FROM document;

-- The side of a document that was removed, to which it returns if it is imported again.
CREATE TABLE former_side (
    seq INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    side TEXT NOT NULL,
    given INTEGER NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);

-- All that is left of a withdrawn document: enough to know it if it is offered again.
CREATE TABLE withdrawal (
    document INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    time TEXT NOT NULL
);

-- A run or adapted base model whose folder may hold text that has been erased from the study.
CREATE TABLE run_mark (
    run INTEGER NOT NULL,
    cause TEXT NOT NULL,
    PRIMARY KEY (run, cause)
) WITHOUT ROWID;
