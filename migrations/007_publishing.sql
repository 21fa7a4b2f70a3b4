-- +goose Up

-- The published versions. A blueprint's current one has the highest seq among those that are not retired.
CREATE TABLE blueprint_versions (
    digest       text PRIMARY KEY REFERENCES blueprints,
    name         text NOT NULL,
    label        text NOT NULL,
    source       text NOT NULL,
    seq          bigserial,
    published_by text NOT NULL,
    published_at timestamptz NOT NULL,
    retired_at   timestamptz,
    -- What a worker found lacking in its mirror and in the accounts' roles, and when it looked.
    warnings     text[] NOT NULL DEFAULT '{}',
    reviewed_at  timestamptz,
    UNIQUE (name, label)
);

-- Whether the token descends from rigger token bootstrap through API tokens alone. Only such a one may publish.
ALTER TABLE tokens ADD COLUMN direct boolean NOT NULL DEFAULT false;
UPDATE tokens SET direct = true
WHERE id::text IN (SELECT split_part(detail, ' ', 1) FROM audit WHERE action = 'token.create' AND via = 'bootstrap');

-- The create journal: each create that a provider was asked for since the resource last settled, encrypted.
CREATE TABLE creates (
    id          uuid PRIMARY KEY,
    resource_id uuid NOT NULL REFERENCES resources,
    seq         bigserial,
    -- Empty until it is known.
    address     text NOT NULL,
    sealed      bytea NOT NULL
);
CREATE INDEX creates_by_resource ON creates (resource_id);

-- What each object is billed for, as last seen.
ALTER TABLE resources ADD COLUMN charges jsonb;
