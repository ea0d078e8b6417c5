-- A base model adapted to the study's text. Its weights lie in runs/NAME.
CREATE TABLE adaptation (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    json TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);

-- The scientific words, and those that spelling correction leaves alone.
CREATE TABLE scoring_words (
    seq INTEGER PRIMARY KEY,
    json TEXT NOT NULL,
    action INTEGER NOT NULL REFERENCES action
);
