-- Every reference between an organization's rows carries the organization, so none can cross.

CREATE TABLE organizations (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    slug text NOT NULL UNIQUE,
    name text NOT NULL
);

-- The program writes each *_folded column, so that a search does not depend on the locale.
CREATE TABLE users (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    email text NOT NULL,
    email_folded text NOT NULL,
    name text,
    name_folded text,
    image text,
    subject text UNIQUE
);
CREATE UNIQUE INDEX ON users (lower(email));

-- One who has left stays here, for the sake of their tasks.
CREATE TABLE members (
    organization_id uuid REFERENCES organizations ON DELETE CASCADE,
    user_id uuid REFERENCES users,
    role text NOT NULL CHECK (role IN ('owner', 'admin', 'member')),
    removed_at timestamptz,
    PRIMARY KEY (organization_id, user_id)
);

CREATE VIEW colleagues AS
    SELECT organization_id, user_id, role, email, email_folded, name, name_folded, image, subject
    FROM members JOIN users ON id = user_id WHERE removed_at IS NULL;

-- A key without a user is a gateway's.
CREATE TABLE api_keys (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    organization_id uuid NOT NULL REFERENCES organizations ON DELETE CASCADE,
    user_id uuid,
    name text,
    hash text NOT NULL UNIQUE,
    scopes text[],
    created_at timestamptz NOT NULL DEFAULT now(),
    FOREIGN KEY (organization_id, user_id) REFERENCES members ON DELETE CASCADE
);

-- `line` names its newest connection, and `served_by` the copy of the server that holds that.
CREATE TABLE devices (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    organization_id uuid NOT NULL,
    user_id uuid NOT NULL,
    device_id text NOT NULL,
    name text,
    type text NOT NULL CHECK (type IN ('desktop', 'mobile', 'web')),
    hash text NOT NULL UNIQUE,
    last_seen_at timestamptz NOT NULL DEFAULT now(),
    line uuid,
    served_by bigint,
    UNIQUE (organization_id, device_id, user_id),
    UNIQUE (id, organization_id, user_id),
    FOREIGN KEY (organization_id, user_id) REFERENCES members ON DELETE CASCADE
);

CREATE TABLE statuses (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    organization_id uuid NOT NULL REFERENCES organizations ON DELETE CASCADE,
    name text NOT NULL,
    color text NOT NULL,
    type text NOT NULL CHECK (type IN ('backlog', 'unstarted', 'started', 'completed', 'canceled')),
    position real NOT NULL,
    UNIQUE (organization_id, id)
);

-- `number` gives the order of creation, without ties.
CREATE TABLE tasks (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    number bigint GENERATED ALWAYS AS IDENTITY,
    organization_id uuid NOT NULL REFERENCES organizations ON DELETE CASCADE,
    slug text NOT NULL,
    title text NOT NULL,
    title_folded text NOT NULL,
    description text,
    description_folded text,
    status_id uuid NOT NULL,
    priority text NOT NULL CHECK (priority IN ('urgent', 'high', 'medium', 'low', 'none')),
    assignee_id uuid,
    is_taken boolean NOT NULL DEFAULT false, -- its assignee was chosen by no creator or admin
    creator_id uuid NOT NULL,
    labels text[] NOT NULL,
    estimate integer CHECK (estimate > 0),
    due_date timestamptz,
    branch text,
    pr_url text,
    started_at timestamptz,
    completed_at timestamptz,
    deleted_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL,
    UNIQUE (organization_id, slug),
    FOREIGN KEY (organization_id, status_id) REFERENCES statuses (organization_id, id),
    FOREIGN KEY (organization_id, assignee_id) REFERENCES members,
    FOREIGN KEY (organization_id, creator_id) REFERENCES members
);
CREATE INDEX ON tasks (organization_id, number);
CREATE INDEX ON tasks (organization_id, status_id, number);
CREATE INDEX ON tasks (organization_id, priority, number);
CREATE INDEX ON tasks (organization_id, assignee_id, number);
CREATE INDEX ON tasks (organization_id, creator_id, number);
CREATE INDEX ON tasks USING gin (labels) WITH (fastupdate = off);

-- The database may have the extension already, in another schema.
CREATE EXTENSION IF NOT EXISTS pg_trgm;
EXECUTE format(
    'CREATE INDEX ON tasks USING gin (title_folded %1$s.gin_trgm_ops,'
    ' description_folded %1$s.gin_trgm_ops) WITH (fastupdate = off)',
    (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_trgm'));

CREATE FUNCTION stamp_task() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    kind text := (SELECT type FROM statuses WHERE id = NEW.status_id);
BEGIN
    NEW.updated_at := now();
    NEW.started_at := coalesce(NEW.started_at, CASE WHEN kind = 'started' THEN now() END);
    NEW.completed_at := CASE WHEN kind = 'completed' THEN coalesce(NEW.completed_at, now()) END;
    RETURN NEW;
END $$;
CREATE TRIGGER stamp BEFORE INSERT OR UPDATE ON tasks FOR EACH ROW EXECUTE FUNCTION stamp_task();

CREATE FUNCTION free_slug(organization uuid, stem text, suffix integer) RETURNS text
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    candidate text;
BEGIN
    LOOP
        candidate := concat_ws('-', stem, nullif(suffix, 0));
        EXIT WHEN NOT EXISTS (
            SELECT FROM tasks WHERE organization_id = organization AND slug = candidate);
        suffix := suffix + 1;
    END LOOP;
    RETURN candidate;
END $$;

-- pending becomes running and then done; or else timeout or cancelled, having done nothing.
CREATE TABLE commands (
    id uuid PRIMARY KEY,
    organization_id uuid NOT NULL,
    user_id uuid NOT NULL,
    device uuid NOT NULL,
    idempotency_key text NOT NULL,
    tool text NOT NULL,
    params json NOT NULL,
    task json,
    status text NOT NULL DEFAULT 'pending'
        CHECK (status IN ('pending', 'running', 'done', 'timeout', 'cancelled')),
    is_unwanted boolean NOT NULL DEFAULT false,
    run uuid,
    claim uuid,
    progress json,
    outcome json,
    created_at timestamptz NOT NULL DEFAULT now(),
    executed_at timestamptz,
    timeout_at timestamptz NOT NULL,
    FOREIGN KEY (device, organization_id, user_id)
        REFERENCES devices (id, organization_id, user_id) ON DELETE CASCADE
);
CREATE UNIQUE INDEX ON commands (organization_id, user_id, idempotency_key)
    WHERE status IN ('pending', 'running', 'done');
CREATE INDEX ON commands (device) WHERE status IN ('pending', 'running');
CREATE INDEX ON commands (created_at);

-- A notification is only the ID of a device or a command, and means: look again.
CREATE FUNCTION announce_command() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.status = 'pending' OR NEW.is_unwanted THEN
        PERFORM pg_notify('facet_workspaces', NEW.device::text);
    END IF;
    IF NEW.status NOT IN ('pending', 'running') OR NEW.progress IS NOT NULL THEN
        PERFORM pg_notify('facet_workspaces', NEW.id::text);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER announce AFTER INSERT OR UPDATE ON commands
    FOR EACH ROW EXECUTE FUNCTION announce_command();

CREATE FUNCTION announce_device() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('facet_workspaces', OLD.id::text);
    RETURN NULL;
END $$;
CREATE TRIGGER announce AFTER UPDATE OF line OR DELETE ON devices
    FOR EACH ROW EXECUTE FUNCTION announce_device();
