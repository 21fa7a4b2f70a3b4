package awsfront

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/rds"
	"github.com/aws/aws-sdk-go-v2/service/rds/types"
)

// restored returns the database that a restore begins with, or RDS's refusal. moto would take the ARN of any account or
// region for its own snapshot's, and would change the engine and the database's name.
func (f *Front) restored(c call) (database, *httptest.ResponseRecorder) {
	given := strings.ToLower(c.form.Get("DBSnapshotIdentifier"))
	_, name, isARN := strings.Cut(given, ":snapshot:")
	if !isARN {
		name = given
	}
	reply, err := rds.NewFromConfig(f.administrator).DescribeDBSnapshots(c.Context(),
		&rds.DescribeDBSnapshotsInput{DBSnapshotIdentifier: &name}, func(o *rds.Options) { o.Region = c.region })
	_, unknown := errors.AsType[*types.DBSnapshotNotFoundFault](err)
	if err != nil && !unknown {
		return database{}, failure(err)
	}
	if unknown || name == "" || isARN && aws.ToString(reply.DBSnapshots[0].DBSnapshotArn) != given {
		return database{}, refuseRDS("DBSnapshotNotFound", "DBSnapshot not found: %s", given)
	}
	snapshot := reply.DBSnapshots[0]
	db := database{
		engine: aws.ToString(snapshot.Engine), version: aws.ToString(snapshot.EngineVersion),
		storageType: aws.ToString(snapshot.StorageType), gib: aws.ToInt32(snapshot.AllocatedStorage),
	}
	switch {
	case db.engine != "postgres":
	case c.form.Has("Engine") && c.form.Get("Engine") != db.engine:
		return db, refuseRDS(invalidCombination, "The engine %s is not compatible with the snapshot.", c.form.Get("Engine"))
	case c.form.Has("DBName"):
		return db, refuseRDS(invalidCombination, "DBName must be null when restoring for this engine.")
	}
	return db, nil
}

const invalidCombination = "InvalidParameterCombination"

// defaultMinor is the release that RDS takes a major version alone for. It is seldom the newest.
const defaultMinor = 4

// checkGrowth refuses a call that would give a database less storage or an earlier version.
func (db database) checkGrowth(c call) *httptest.ResponseRecorder {
	asked := releaseOf(c.form.Get("EngineVersion"))
	switch {
	case c.action() == "CreateDBInstance":
	case c.form.Has("AllocatedStorage") && number(c.form, "AllocatedStorage") < db.gib:
		return refuseRDS(invalidCombination, "Invalid storage size for engine name %s: it has %d.", db.engine, db.gib)
	case c.form.Has("EngineVersion") && slices.Compare(asked, releaseOf(db.version)) < 0:
		return refuseRDS(invalidCombination, "Cannot upgrade %s from %s to %d.%d", db.engine, db.version, asked[0], asked[1])
	}
	return nil
}

func releaseOf(version string) []int {
	major, minor := 0, defaultMinor
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor) // Either may be missing.
	return []int{major, minor}
}
