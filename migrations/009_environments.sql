-- +goose Up

ALTER TABLE resources
    ADD COLUMN environment      text NOT NULL DEFAULT '',
    ADD COLUMN auto_follow      boolean NOT NULL DEFAULT false,
    -- The inputs whose references now give other values than were applied.
    ADD COLUMN stale_references text[],
    ADD COLUMN delivered        jsonb;

ALTER TABLE runs ADD COLUMN environment text NOT NULL DEFAULT '';

CREATE INDEX resources_environment ON resources (environment, name, id) WHERE environment <> '';
CREATE INDEX resources_family ON resources ((spec ->> 'family')) WHERE spec ->> 'family' IS NOT NULL;
CREATE INDEX resources_component ON resources ((spec ->> 'component')) WHERE spec ->> 'component' IS NOT NULL;
CREATE INDEX resources_system ON resources ((spec ->> 'system')) WHERE spec ->> 'system' IS NOT NULL;

-- The secrets in Vault that a resource has written, or is about to.
CREATE TABLE deliveries (
    mount       text NOT NULL,
    path        text NOT NULL,
    resource_id uuid NOT NULL REFERENCES resources,
    PRIMARY KEY (mount, path)
);
CREATE INDEX deliveries_resource ON deliveries (resource_id);

-- The resources whose references are to be read again. Without a key, adding a row never waits for a reader.
CREATE TABLE followers (resource_id uuid NOT NULL);

-- +goose StatementBegin
CREATE FUNCTION wake_followers() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.outputs IS DISTINCT FROM OLD.outputs THEN
        INSERT INTO followers SELECT id FROM resources WHERE NOT retired AND depends_on IS NOT NULL AND depends_on @> ARRAY[NEW.name::text COLLATE "default"];
    END IF;
    -- A source may have moved while this resource's own run was under way.
    IF (NEW.depends_on IS NOT NULL OR NEW.stale_references IS NOT NULL)
        AND (NEW.revision, NEW.applied, NEW.auto_follow) <> (OLD.revision, OLD.applied, OLD.auto_follow) THEN
        INSERT INTO followers VALUES (NEW.id);
    END IF;
    RETURN NULL;
END
$$;
-- +goose StatementEnd

CREATE TRIGGER wake_followers AFTER UPDATE ON resources FOR EACH ROW
    WHEN (NEW.outputs IS DISTINCT FROM OLD.outputs OR (NEW.revision, NEW.applied, NEW.auto_follow) <> (OLD.revision, OLD.applied, OLD.auto_follow))
    EXECUTE FUNCTION wake_followers();
