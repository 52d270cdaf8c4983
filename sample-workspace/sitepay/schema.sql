CREATE TABLE invoice (
    id INTEGER PRIMARY KEY,
    subcontractor_id INTEGER NOT NULL,
    number TEXT NOT NULL,
    submitted_by INTEGER NOT NULL,
    UNIQUE (subcontractor_id, number)
);
