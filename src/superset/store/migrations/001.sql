-- No table here may have the name of one of Superset's: a role named facetd would find ours first.
-- Nor does any refer to Superset's tables, whose own migrations must not meet ours.
-- Each hash is a SHA-256, in base64url.

CREATE TABLE facetd.clients (
    id text PRIMARY KEY,
    name text NOT NULL,
    redirect_uris json NOT NULL,
    secret_hash text,
    is_approved boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON facetd.clients (expires_at);
CREATE INDEX ON facetd.clients (created_at) WHERE NOT is_approved;

-- A named token is a sign-in without a client.  A refresh token has two halves: the first stays
-- for the sign-in's life and the second rotates, so any old one is known without being kept.
-- A refresh makes the second from the token presented and the salt, so it can be answered again.
CREATE TABLE facetd.sign_ins (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    user_id integer NOT NULL,
    username text NOT NULL,
    name text NOT NULL,
    client_id text,
    redirect_uri text,
    resource text NOT NULL,
    scopes text NOT NULL,
    family_hash text UNIQUE,
    refresh_hash text,
    refresh_salt text,
    refreshed_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON facetd.sign_ins (user_id);
CREATE INDEX ON facetd.sign_ins (expires_at);

-- A code is used once its sign-in has a refresh token.  It stays, so that a replay is known.
-- Until then the sign-in expires with its code.
CREATE TABLE facetd.codes (
    hash text PRIMARY KEY,
    sign_in_id bigint NOT NULL UNIQUE REFERENCES facetd.sign_ins ON DELETE CASCADE,
    challenge text NOT NULL,
    expires_at timestamptz NOT NULL,
    sign_in_expires_at timestamptz NOT NULL
);

CREATE TABLE facetd.access_tokens (
    hash text PRIMARY KEY,
    sign_in_id bigint NOT NULL REFERENCES facetd.sign_ins ON DELETE CASCADE,
    scopes text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON facetd.access_tokens (sign_in_id);

CREATE TABLE facetd.browser_sessions (
    hash text PRIMARY KEY,
    user_id integer NOT NULL,
    username text NOT NULL,
    vouched_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON facetd.browser_sessions (user_id);
CREATE INDEX ON facetd.browser_sessions (expires_at);

CREATE TABLE facetd.attempts (
    hash text PRIMARY KEY,
    count integer NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON facetd.attempts (expires_at);
