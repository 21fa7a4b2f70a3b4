-- +goose Up

-- Every blueprint that a resource has ever used, so that an old resource can always be destroyed.
CREATE TABLE blueprints (
    digest  text PRIMARY KEY,
    name    text NOT NULL,
    archive bytea NOT NULL
);

CREATE TABLE resources (
    id            uuid PRIMARY KEY,
    name          text COLLATE "C" NOT NULL,
    region        text NOT NULL,
    account_id    text NOT NULL,
    blueprint     text NOT NULL,
    status        text NOT NULL,
    settled       text NOT NULL,
    retired       boolean GENERATED ALWAYS AS (settled IN ('destroyed', 'released')) STORED,
    revision      integer NOT NULL,
    spec          jsonb NOT NULL,
    secrets       bytea,
    owner         text GENERATED ALWAYS AS (spec ->> 'owner') STORED,
    outputs       jsonb,
    instance_type text NOT NULL,
    cost          jsonb,
    depends_on    text[],
    drift         jsonb NOT NULL,
    auto_revert   boolean NOT NULL,
    expires_at    timestamptz,
    expiry        smallint NOT NULL,
    schedule      jsonb,
    scheduled_at  timestamptz,
    repo          jsonb NOT NULL,
    repo_url      text NOT NULL,
    catalog_url   text NOT NULL,
    repo_differs  text[],
    active_run_id text NOT NULL,
    last_run_id   text NOT NULL,
    error         jsonb,
    applied       boolean NOT NULL,
    halted        boolean NOT NULL,
    unsettled_at  timestamptz,
    created_by    text NOT NULL,
    created_at    timestamptz NOT NULL,
    updated_at    timestamptz NOT NULL
);
CREATE UNIQUE INDEX resources_live_name ON resources (name) WHERE NOT retired;
CREATE INDEX resources_name ON resources (name, id);
CREATE INDEX resources_owner ON resources (owner, name, id);
CREATE INDEX resources_status ON resources (status, name, id);
CREATE INDEX resources_repo_url ON resources (repo_url);
CREATE INDEX resources_depends_on ON resources USING gin (depends_on) WHERE NOT retired AND depends_on IS NOT NULL;
CREATE INDEX resources_expiry ON resources (expires_at) WHERE NOT retired AND expiry < 2;
CREATE INDEX resources_schedule ON resources (scheduled_at) WHERE NOT retired;

CREATE TABLE revisions (
    resource_id uuid NOT NULL REFERENCES resources,
    number      integer NOT NULL,
    spec        jsonb NOT NULL,
    secrets     bytea,
    author      text NOT NULL,
    created_at  timestamptz NOT NULL,
    PRIMARY KEY (resource_id, number)
);

CREATE TABLE runs (
    id            uuid PRIMARY KEY,
    seq           bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    resource_id   uuid NOT NULL REFERENCES resources,
    resource_name text NOT NULL,
    owner         text NOT NULL,
    action        text NOT NULL,
    status        text NOT NULL,
    revision      integer NOT NULL,
    requester     text NOT NULL,
    via           text NOT NULL,
    background    boolean NOT NULL,
    options       jsonb NOT NULL,
    plan          jsonb,
    approval      jsonb,
    error         jsonb,
    steps         jsonb NOT NULL,
    attempt       integer NOT NULL,
    cancelled_by  text NOT NULL,
    trace         text NOT NULL,
    created_at    timestamptz NOT NULL,
    started_at    timestamptz,
    applied_at    timestamptz,
    finished_at   timestamptz,

    -- The lease. The epoch is the attempt; free_at is when a worker may next claim the run, on the database's clock.
    free_at       timestamptz NOT NULL DEFAULT now(),
    -- What the run's resource will cost and refer to if it succeeds. Quotas and destroys count these in.
    monthly_usd   double precision NOT NULL DEFAULT 0,
    depends_on    text[],
    -- The commit status that the forge last accepted.
    reported      text NOT NULL DEFAULT '',
    commit_sha    text NOT NULL DEFAULT '',
    pruned        boolean NOT NULL DEFAULT false,
    FOREIGN KEY (resource_id, revision) REFERENCES revisions
);
CREATE UNIQUE INDEX runs_one_active ON runs (resource_id) WHERE finished_at IS NULL;
CREATE INDEX runs_resource ON runs (resource_id, seq);
CREATE INDEX runs_status ON runs (status, seq);
CREATE INDEX runs_owner ON runs (owner, seq);
CREATE INDEX runs_unpruned ON runs (finished_at) WHERE NOT pruned;

-- Both columns are hashes: a request may hold sensitive inputs.
CREATE TABLE idempotency_keys (
    key         bytea PRIMARY KEY,
    fingerprint bytea NOT NULL,
    run_id      uuid NOT NULL REFERENCES runs
);

CREATE TABLE log_lines (
    run_id uuid NOT NULL REFERENCES runs,
    seq    bigint NOT NULL,
    time   timestamptz NOT NULL,
    level  text NOT NULL,
    step   text NOT NULL,
    text   text NOT NULL,
    PRIMARY KEY (run_id, seq)
);

CREATE TABLE states (
    resource_id uuid NOT NULL REFERENCES resources,
    version     integer NOT NULL,
    serial      bigint NOT NULL,
    size        integer NOT NULL,
    source      text NOT NULL,
    run_id      text NOT NULL,
    sealed      bytea NOT NULL,
    -- The ids and ARNs in the state, so that a sweep need not decrypt it.
    cloud_ids   text[],
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (resource_id, version)
);

-- How far each repository has caught up with its resource. due_at is set while it lags.
CREATE TABLE records (
    resource_id uuid PRIMARY KEY REFERENCES resources,
    repository  jsonb,
    revision    integer NOT NULL DEFAULT 0,
    commit_sha  text NOT NULL DEFAULT '',
    generation  bigint NOT NULL DEFAULT 1,
    failures    integer NOT NULL DEFAULT 0,
    due_at      timestamptz
);
CREATE INDEX records_due ON records (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE tokens (
    id         uuid PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE,
    name       text NOT NULL,
    user_ref   text NOT NULL,
    groups     text[] NOT NULL,
    created_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    revoked_at timestamptz
);

CREATE TABLE audit (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    time     timestamptz NOT NULL DEFAULT now(),
    actor    text NOT NULL,
    via      text NOT NULL,
    action   text NOT NULL,
    resource text NOT NULL,
    run_id   text NOT NULL,
    detail   text NOT NULL
);
CREATE INDEX audit_resource ON audit (resource, id);
CREATE INDEX audit_actor ON audit (actor, id);

-- +goose StatementBegin
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END
$$;
-- +goose StatementEnd
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON revisions EXECUTE FUNCTION refuse_change();

CREATE TABLE strays (
    account_id  text NOT NULL,
    region      text NOT NULL,
    cloud_id    text NOT NULL,
    type        text NOT NULL,
    resource_id text NOT NULL,
    first_seen  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (account_id, region, cloud_id)
);

-- USD per hour by instance type, from the AWS Pricing API.
CREATE TABLE prices (
    region text PRIMARY KEY,
    hourly jsonb NOT NULL
);

-- When each periodic task is next due. Whichever process moves the time on does the task.
CREATE TABLE turns (
    task   text PRIMARY KEY,
    due_at timestamptz NOT NULL
);
