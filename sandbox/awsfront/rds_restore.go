package awsfront

import (
	"errors"
	"net/http/httptest"
	"strconv"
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

// checkGrowth refuses a call that would give a database less storage or an earlier major version.
func (db database) checkGrowth(c call) *httptest.ResponseRecorder {
	major := func(version string) int {
		first, _ := strconv.Atoi(strings.Split(version, ".")[0])
		return first
	}
	version := c.form.Get("EngineVersion")
	switch {
	case c.action() == "CreateDBInstance":
	case c.form.Has("AllocatedStorage") && number(c.form, "AllocatedStorage") < db.gib:
		return refuseRDS(invalidCombination, "Invalid storage size for engine name %s: it has %d.", db.engine, db.gib)
	case version != "" && major(version) < major(db.version):
		return refuseRDS(invalidCombination, "Cannot upgrade %s from %s to %s.", db.engine, db.version, version)
	}
	return nil
}
