package awsfront_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARestoreKeepsToTheRulesOfRDS(t *testing.T) {
	const restore = "RestoreDBInstanceFromDBSnapshot"
	a := open(t)
	name := "final" + a.mark
	require.Contains(t, a.rds("CreateDBInstance", "Engine=postgres&EngineVersion=16.9&DBInstanceClass=db.t4g.micro&DBName=shop"+
		"&AllocatedStorage=30&MasterUsername=a&MasterUserPassword=long-enough&MultiAZ=true"), "CreateDBInstanceResult")
	require.Contains(t, a.rds("DeleteDBInstance", "FinalDBSnapshotIdentifier="+name), "DeleteDBInstanceResult")

	for parameters, refusal := range map[string]string{
		"other": "DBSnapshotNotFound", "arn:aws:rds:eu-west-1:111111111111:snapshot:" + name: "DBSnapshotNotFound",
		name + "&DBName=app": "DBName must be null", name + "&Engine=mysql": "not compatible",
	} {
		require.Contains(t, a.rds(restore, "DBSnapshotIdentifier="+parameters), refusal)
	}
	restored := a.rds(restore, "DBSnapshotIdentifier="+name)
	require.Contains(t, restored, "<DBName>shop<")
	require.Contains(t, restored, "<MultiAZ>false<")
	require.Contains(t, a.rds("ModifyDBInstance", "AllocatedStorage=20"), "Invalid storage size")
	require.Contains(t, a.rds("ModifyDBInstance", "EngineVersion=15"), "Cannot upgrade")
	require.Contains(t, a.rds("ModifyDBInstance", "EngineVersion=16"), "from 16.9 to 16.4")
	require.Contains(t, a.rds("ModifyDBInstance", "EngineVersion=17&AllocatedStorage=40"), "ModifyDBInstanceResult")
}
