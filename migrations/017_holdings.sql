-- +goose Up

-- Under which keys each object in a current state can be named. Keys and objects are as cloud_key spells them. The table
-- has no foreign key, so that filling it waits for no resource's lock.
CREATE TABLE holdings (
    resource_id uuid NOT NULL,
    key         text NOT NULL,
    object      text NOT NULL,
    type        text NOT NULL,
    -- Empty for an object that is not bound to one.
    account_id  text NOT NULL,
    region      text NOT NULL
);
CREATE INDEX holdings_by_key ON holdings (key);
CREATE INDEX holdings_by_resource ON holdings (resource_id);

-- The states that holdings does not reflect yet. Whoever asks it reads these first. States are encrypted, so no trigger
-- can index them, but this one sees every writer, a worker of the release before too.
CREATE TABLE unindexed (
    resource_id uuid PRIMARY KEY,
    version     integer NOT NULL,
    due_at      timestamptz NOT NULL DEFAULT '-infinity'
);

-- +goose StatementBegin
CREATE FUNCTION note_unindexed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO unindexed VALUES (NEW.resource_id, NEW.version)
    ON CONFLICT (resource_id) DO UPDATE SET version = excluded.version, due_at = excluded.due_at;
    RETURN NULL;
END
$$;
-- +goose StatementEnd

CREATE TRIGGER note_unindexed AFTER INSERT ON states FOR EACH ROW WHEN (NEW.source <> 'rejected') EXECUTE FUNCTION note_unindexed();

INSERT INTO unindexed
SELECT resource_id, max(version) FROM states JOIN resources ON resources.id = resource_id
WHERE source <> 'rejected' AND NOT retired GROUP BY resource_id;

-- The identities of the objects that runs are about to create, as cloud_key spells them.
CREATE TABLE creating (
    key         text PRIMARY KEY,
    resource_id uuid NOT NULL,
    run_id      uuid NOT NULL
);
CREATE INDEX creating_by_resource ON creating (resource_id);
