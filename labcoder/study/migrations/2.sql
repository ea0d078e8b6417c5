-- A run's record after it was renamed or given a threshold. Records gained fields, all with
-- defaults that describe a run of format 1.
CREATE TABLE run_version (
    seq INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES run,
    json TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);
