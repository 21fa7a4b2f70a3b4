package worker

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud/aws"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
)

var dialect = aws.New(config.AWS{}, nil).Dialect()

func TestOnlyArgumentsThatNameANewObjectAreUses(t *testing.T) {
	type values = map[string]any
	objects := []resource.Object{
		{Type: "aws_instance", Before: values{"id": "i-own", "subnet_id": "subnet-attached"}, After: values{
			"id": "i-own", "subnet_id": "subnet-attached", "ami": "ami-applied", "vpc_security_group_ids": []any{"sg-own", "sg-new", "sg-once-a-tag"},
			"iam_instance_profile": "theirs", "user_data": "sg-in-a-script", "tags": values{"group_id": "sg-in-a-tag"},
		}},
		{Type: "aws_security_group", Before: values{"id": "sg-own"}, After: values{
			"description": "sg-in-words", "ingress": []any{values{"security_groups": []any{"sg-in-a-rule"}}},
		}},
		{Type: "aws_s3_bucket", After: values{"bucket": "own-bucket"}},
		{Type: "aws_s3_bucket_logging", After: values{"bucket": "own-bucket", "target_bucket": "their-bucket"}},
	}
	held := []statefile.Object{{Attributes: values{"ami": "ami-applied", "tags": values{"group_id": "sg-once-a-tag"}}}}
	ids := func(newOwner bool) (found []string) {
		for _, use := range newUses(dialect, objects, nil, held, newOwner) {
			found = append(found, use.CloudID)
		}
		return found
	}
	fresh := []string{"theirs", "sg-new", "sg-once-a-tag", "sg-in-a-rule", "their-bucket"}
	require.Equal(t, fresh, ids(false))
	require.ElementsMatch(t, append(fresh, "ami-applied", "subnet-attached"), ids(true))
}

func TestAnIDThatAnUnknownArgumentHidesIsAUse(t *testing.T) {
	type values = map[string]any
	plan := &tfjson.Plan{Variables: map[string]*tfjson.PlanVariable{
		"security_group_ids": {Value: []any{"sg-0000000a"}}, "extra": {Value: "sg-0000000b"}, "written_in": {Value: "sg-0000000c"},
		"note": {Value: "sg-0000000d"}, "tags": {Value: values{"Peer": "sg-0000000e"}},
	}, Config: &tfjson.Config{RootModule: &tfjson.ConfigModule{Resources: []*tfjson.ConfigResource{{Expressions: map[string]*tfjson.Expression{
		"vpc_security_group_ids": {ExpressionData: &tfjson.ExpressionData{References: []string{"var.written_in"}}},
	}}}}}}
	objects := []resource.Object{{After: values{"tags": values{"a": "sg-0000000a", "c": "sg-0000000c", "d": "sg-0000000d"}}}}
	require.Empty(t, veiled(dialect, plan, objects))
	objects[0].Unknown = values{"vpc_security_group_ids": true}
	var ids []string
	for _, use := range newUses(dialect, objects, veiled(dialect, plan, objects), nil, false) {
		ids = append(ids, use.CloudID)
	}
	require.ElementsMatch(t, []string{"sg-0000000a", "sg-0000000b", "sg-0000000c"}, ids)
}

func TestOnlyIDsInAWSAreKeptBesideAState(t *testing.T) {
	state, err := statefile.Read([]byte(`{"version": 4, "resources": [
		{"mode": "managed", "type": "random_string", "name": "a", "instances": [{"attributes": {"id": "hunter2"}}]},
		{"mode": "managed", "type": "aws_instance", "name": "a", "instances": [{"attributes": {"id": "i-1", "arn": "arn:1"}}]}]}`))
	require.NoError(t, err)
	require.Equal(t, []string{"i-1", "arn:1"}, state.CloudIDs())
}
