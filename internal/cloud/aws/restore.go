package aws

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// CheckRestore matters most for what the provider asks of RDS only once the database exists, and its predecessor is
// gone: the storage and the version. Encryption it never asks for.
func (c *Client) CheckRestore(ctx context.Context, change *tfjson.ResourceChange) (*resource.Backup, error) {
	found, err := c.backupNamed(ctx, change.Type, resource.SnapshotOf(change.Type, change.Change.After))
	if found == nil {
		return nil, err
	}
	return &found.Backup, found.refuse(change, c.sdk.Region)
}

func (b *backup) refuse(change *tfjson.ResourceChange, region string) error {
	refusal := func(format string, args ...any) *resource.Error {
		return resource.Errorf(resource.CodeUnrestorable, "The snapshot %s %s Nothing was changed.", b.Name,
			fmt.Sprintf(format, args...))
	}
	before, after := change.Change.Before, change.Change.After
	engine, version := resource.Fold(cloud.Text(after, "engine")), cloud.Text(after, "engine_version")
	size, _ := strconv.Atoi(fmt.Sprint(cloud.Value(after, "allocated_storage")))
	grown := (b.SizeGB*11 + 9) / 10
	switch {
	case !b.Ready:
		return refusal("is %s.", b.Status).WithHint("Retry once it is available.")
	case b.Automated && b.Origin == resource.OriginOf(change.Type, before) &&
		cloud.Value(before, "delete_automated_backups") != false:
		return refusal("is automated, so RDS would delete it together with the database that it is to replace.").
			WithHint("Restore it under a new name, or copy it to a manual snapshot first.")
	case change.Type != databaseType:
		return nil
	case !strings.Contains(b.FullName, ":"+region+":"):
		return refusal("is not in %s.", region).WithHint("Copy it there first.")
	case engine == "postgres" && b.engine != engine:
		return refusal("is of %s, not of %s.", b.engine, engine).WithHint("Choose another.")
	case size != 0 && size != b.SizeGB && size < grown:
		return refusal("has %d GiB, which RDS cannot make into %d.", b.SizeGB, size).
			WithHint("Ask for %d GiB of storage, or for %d or more.", b.SizeGB, grown)
	case majorOf(version) != 0 && majorOf(version) < majorOf(b.Version):
		return refusal("has version %s, and cannot go back to %s.", b.Version, version).
			WithHint("Ask for version %d or later.", majorOf(b.Version))
	case cloud.Value(after, "storage_encrypted") == true && !b.encrypted:
		return refusal("is not encrypted, so the database would not be either.").
			WithHint("Make an encrypted copy of it in AWS, and restore that.")
	}
	return nil
}

// majorOf returns 0 for a version that does not begin with a number.
func majorOf(version string) int {
	first, _, _ := strings.Cut(version, ".")
	major, _ := strconv.Atoi(first)
	return major
}

// sameMajorRefused returns a pattern for a refused step within one major version. The provider ends a restore by asking
// for the planned version, and RDS reads 17 as its default 17.x, which can be older than the snapshot's.
func sameMajorRefused() string {
	var steps []string
	for major := 10; major < 40; major++ {
		steps = append(steps, fmt.Sprintf(`%d\.\d+ to %[1]d`, major))
	}
	return `Cannot (upgrade postgres|find upgrade path) from (` + strings.Join(steps, "|") + `)\b`
}
