package aws

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/rigger/rigger/internal/cloud"
)

const (
	skipSnapshot = "skip_final_snapshot"
	// maxSnapshotStem leaves room for the mark within the shortest limit on a snapshot's name, which is 63.
	maxSnapshotStem = 52
)

var (
	// snapshotNames are the provider's arguments for the name of the snapshot that a deletion takes.
	snapshotNames = []string{"final_snapshot_identifier", "final_snapshot_name"}
	// noSnapshot matches the statuses in which RDS refuses a deletion that asks for a snapshot.
	noSnapshot        = regexp.MustCompile(`^(failed|incompatible-(restore|network)|inaccessible-encryption-credentials)$`)
	earlierMark       = regexp.MustCompile(`-r[0-9a-f]{8}$`)
	notInSnapshotName = regexp.MustCompile(`[^a-z0-9]+`)
)

// FinalCopy knows an object by its arguments, so it covers every type for which the provider can take a snapshot.
func (*Client) FinalCopy(object cloud.Existing, insist bool, mark string) (values map[string]any, name string) {
	argument := snapshotArgument(object)
	skips, canSkip := object.Attributes[skipSnapshot]
	switch {
	case argument == "":
		return nil, ""
	case !canSkip && object.Text(argument) == "":
		// Some engines of these types have no snapshots.
		return nil, ""
	case object.Text("replicate_source_db") != "":
		// RDS takes none of a replica, whose data is its source's.
		return nil, ""
	case skips == true && (!insist || noSnapshot.MatchString(object.Text("status"))):
		return nil, ""
	}
	own := cmp.Or(object.Text("identifier"), object.Text("id"))
	name = snapshotStem(cmp.Or(object.Text(argument), own+"-final")) + "-r" + mark
	values = map[string]any{argument: name}
	if canSkip {
		values[skipSnapshot] = false
	}
	return values, name
}

func snapshotArgument(object cloud.Existing) string {
	for _, argument := range snapshotNames {
		_, has := object.Attributes[argument]
		if has {
			return argument
		}
	}
	return ""
}

// snapshotStem begins with a letter, and has single hyphens between letters and digits.
func snapshotStem(wanted string) string {
	stem := notInSnapshotName.ReplaceAllString(strings.ToLower(earlierMark.ReplaceAllString(wanted, "")), "-")
	if stem < "a" {
		stem = "db-" + strings.TrimPrefix(stem, "-")
	}
	return strings.TrimSuffix(stem[:min(len(stem), maxSnapshotStem)], "-")
}
