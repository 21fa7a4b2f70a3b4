-- +goose Up

-- The other people who have seen a secret that acts in a token's name. Such a token cannot approve their requests.
ALTER TABLE tokens ADD COLUMN issuers text[];

-- The audit record says who issued the tokens that exist.
UPDATE tokens SET issuers = ARRAY[actor] FROM audit
WHERE action = 'token.create' AND split_part(detail, ' ', 1) = tokens.id::text AND actor NOT IN (user_ref, 'rigger');

-- It does not say with which token, so each that the issuer had at the time passes its own issuers on.
WITH RECURSIVE parents AS (
    SELECT child.id, parent.id AS parent_id
    FROM audit
    JOIN tokens child ON child.id::text = split_part(detail, ' ', 1)
    JOIN tokens parent ON parent.user_ref = actor AND parent.created_at < child.created_at
    WHERE action = 'token.create' AND via = 'token' AND parent.expires_at >= child.expires_at
      AND coalesce(parent.revoked_at, 'infinity') > child.created_at
), handed AS (
    SELECT id, unnest(issuers) AS issuer FROM tokens
    UNION
    SELECT parents.id, issuer FROM parents JOIN handed ON handed.id = parent_id
)
UPDATE tokens SET issuers = (
    SELECT array_agg(issuer ORDER BY issuer) FROM handed WHERE handed.id = tokens.id AND issuer <> user_ref
) WHERE id IN (SELECT id FROM parents);
