CREATE TABLE verdicts (
    agent TEXT NOT NULL,
    n     BIGINT NOT NULL, -- the call's number
    data  TEXT NOT NULL,
    PRIMARY KEY (agent, n)
);

-- A seat whose timer is set has open work, though it may have no open message.
ALTER TABLE seats ADD COLUMN timed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX seats_timed ON seats (agent) WHERE timed = 1;
