-- +goose Up
-- Earlier releases knew two clouds. The id of a Google project begins with a letter, and that of an AWS account never does.
ALTER TABLE resources ADD COLUMN cloud text NOT NULL DEFAULT 'aws';
UPDATE resources SET cloud = 'gcp' WHERE account_id ~ '^[a-z]';

-- The release before may still run, and it names no cloud.
ALTER TABLE resources ALTER COLUMN cloud SET DEFAULT '';
-- +goose StatementBegin
CREATE FUNCTION fill_in_cloud() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.cloud := CASE WHEN NEW.account_id ~ '^[a-z]' THEN 'gcp' ELSE 'aws' END;
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER fill_in_cloud BEFORE INSERT ON resources FOR EACH ROW WHEN (NEW.cloud = '') EXECUTE FUNCTION fill_in_cloud();
