-- One row for each object that a call has saved.  The rows of one call share a change_id.
-- A creation has the whole image after it, and a deletion the whole image before it.  Any other
-- row has both, with only the fields that differ.
--
-- A row is pending while Superset's API has yet to confirm its write.  A pending creation has no
-- UUID, and its object_id is the highest that was in use.
CREATE TABLE facetd.history (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    change_id text NOT NULL,
    undoes text,
    kind text NOT NULL,
    object_id bigint NOT NULL,
    object_uuid uuid,
    object_name text,
    old_image jsonb,
    new_image jsonb,
    is_pending boolean NOT NULL DEFAULT false,
    tool text NOT NULL,
    user_id integer NOT NULL,
    username text NOT NULL,
    made_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON facetd.history (change_id);
CREATE INDEX ON facetd.history (undoes) WHERE undoes IS NOT NULL;
CREATE INDEX ON facetd.history (kind, object_id);
CREATE INDEX ON facetd.history (object_uuid);
CREATE INDEX ON facetd.history (user_id, id);
CREATE INDEX ON facetd.history (made_at);
CREATE INDEX ON facetd.history (kind) WHERE is_pending;
