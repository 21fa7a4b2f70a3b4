package store

import (
	"context"
	"strconv"

	"github.com/rigger/rigger/internal/resource"
)

// Where a state version came from.
const (
	StateUploaded  = "terraform"
	StateRescued   = "rescued"
	StateRestored  = "restored"
	StateRejected  = "rejected"
	StateForgotten = "forgotten"
	StateAdopted   = "adopted"
)

// State is one encrypted version of a resource's Terraform state.
type State struct {
	resource.StateVersion
	Sealed []byte
	// CloudIDs are the ids and ARNs of its objects in the cloud. The database keeps only their digests.
	CloudIDs []string
	// Blueprint is the digest of the version whose addresses it has, or "" if that is not known.
	Blueprint string
}

func versionColumns(v *resource.StateVersion) []column {
	return []column{
		{"version", &v.Version}, {"serial", &v.Serial}, {"size", &v.Size}, {"source", &v.Source},
		{"run_id", &v.RunID}, {"created_at", &v.CreatedAt},
	}
}

var (
	stateVersions = newTable("states", versionColumns)
	states        = newTable("states", func(s *State) []column {
		return append(versionColumns(&s.StateVersion), column{"sealed", &s.Sealed}, column{"cloud_ids", &s.CloudIDs},
			column{stateBlueprint, &s.Blueprint})
	})
)

// AddState stores the next version of a locked resource's state, and sets its number and time.
func (t *Tx) AddState(ctx context.Context, resourceID string, s *State) error {
	if err := t.requireStatePass(resourceID, s); err != nil {
		return err
	}
	return t.db.QueryRow(ctx, `
		INSERT INTO states (resource_id, version, serial, size, source, run_id, sealed, cloud_ids, blueprint)
		SELECT $1, coalesce(max(version), 0) + 1, $2, $3, $4, $5, $6, $7, nullif($8, '') FROM states WHERE resource_id = $1
		RETURNING version, created_at`, resourceID, s.Serial, s.Size, s.Source, s.RunID, s.Sealed, s.CloudIDs, s.Blueprint).
		Scan(&s.Version, &s.CreatedAt)
}

// State reads one version, or the current one for version 0.
func (q Queries) State(ctx context.Context, resourceID string, version int) (*State, error) {
	if version == 0 {
		return states.one(ctx, q, `WHERE resource_id = $1 AND source <> 'rejected' ORDER BY version DESC LIMIT 1`, resourceID)
	}
	return states.one(ctx, q, `WHERE resource_id = $1 AND version = $2::bigint`, resourceID, version)
}

// StateVersions lists a resource's versions, newest first.
func (q Queries) StateVersions(
	ctx context.Context, resourceID string, paging Paging,
) (resource.Page[*resource.StateVersion], error) {
	where := new(filter).given("resource_id = ?", resourceID).given("version < ?::bigint", paging.Cursor)
	return stateVersions.page(ctx, q, where, "version DESC", paging.Limit, func(v *resource.StateVersion) string {
		return strconv.Itoa(v.Version)
	})
}
