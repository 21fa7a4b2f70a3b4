package e2e

import (
	"encoding/json"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

// grantsOf returns the objects that a role's policies name.
func grantsOf(t *testing.T, identities *iam.Client, role string) (objects []any) {
	listed, err := identities.ListRolePolicies(t.Context(), &iam.ListRolePoliciesInput{RoleName: &role})
	require.NoError(t, err)
	for _, name := range listed.PolicyNames {
		found, err := identities.GetRolePolicy(t.Context(), &iam.GetRolePolicyInput{RoleName: &role, PolicyName: &name})
		require.NoError(t, err)
		document, err := url.PathUnescape(*found.PolicyDocument)
		require.NoError(t, err)
		var policy struct{ Statement []struct{ Resource any } }
		require.NoError(t, json.Unmarshal([]byte(document), &policy))
		for _, statement := range policy.Statement {
			objects = append(objects, statement.Resource)
		}
	}
	return objects
}

// leftoversOf lists the objects in AWS that carry the id of one of some resources, or the name of their stack.
func leftoversOf(t *testing.T, name string, ids []string) []string {
	tagged := `Filters=[{'Name': 'tag:rigger:id', 'Values': '` + strings.Join(ids, " ") + `'.split()}]`
	return strings.Fields(boto(t, "ec2", `of = lambda service: boto3.client(service, region_name='`+region+`')
rds = of('rds')
named = {
  'database': [o['DBInstanceIdentifier'] for o in rds.describe_db_instances()['DBInstances']],
  'subnet-group': [o['DBSubnetGroupName'] for o in rds.describe_db_subnet_groups()['DBSubnetGroups']],
  'snapshot': [o['DBSnapshotIdentifier'] for o in rds.describe_db_snapshots(SnapshotType='manual')['DBSnapshots']],
  'queue': of('sqs').list_queues().get('QueueUrls', []),
  'bucket': [o['Name'] for o in of('s3').list_buckets()['Buckets']],
  'role': [o['RoleName'] for o in of('iam').list_roles()['Roles']],
}
print(*[kind for kind, names in named.items() for name in names if '`+name+`-' in name])
for kind in ['vpcs', 'subnets', 'route_tables', 'internet_gateways', 'security_groups']:
  print(*[kind for _ in getattr(c, 'describe_' + kind)(`+tagged+`)[kind.title().replace('_', '')]])`))
}

func TestMainPathAServiceIsMadeWholeAndLeavesOnlyItsSnapshot(t *testing.T) {
	s, ctx := newStack(t, servers.AddEnvironments), t.Context()
	const name = "golden"
	request := from("aws-service", name, nil)
	request.Environment = "dev"
	s.do(request)
	service := s.get(name)
	var ids []string
	for _, member := range service.Members {
		require.Equal(t, client.Ready, member.Status, member.Name)
		ids = append(ids, member.ID)
	}
	require.Subset(t, leftoversOf(t, name, ids), []string{"vpcs", "subnets", "database", "queue", "bucket", "role"})

	bucketARN := service.Outputs["bucket_arn"].(string)
	grants := grantsOf(t, iam.NewFromConfig(servers.AWS.SDK(region)), path.Base(service.Outputs["role_arn"].(string)))
	require.ElementsMatch(t, []any{service.Outputs["queue_arn"], bucketARN, bucketARN + "/*"}, grants)

	secret, err := vaultAs(t, "team-a").KVv2("secret").Get(ctx, "rigger/apps/team-a/dev/"+name)
	require.NoError(t, err)
	password := s.password(name + "-db")
	require.Equal(t, password, secret.Data["password"])
	require.Contains(t, secret.Data["database_url"], password+"@"+service.Outputs["host"].(string))
	require.Equal(t, service.Outputs["queue_url"], secret.Data["queue_url"])
	shown, err := json.Marshal(service)
	require.NoError(t, err)
	require.NotContains(t, string(shown), password)

	require.True(t, s.do(action(name, client.Apply)).Plan.Empty())

	s.do(action(name, client.Destroy))
	require.Equal(t, []string{"snapshot"}, leftoversOf(t, name, ids))
	require.False(t, inVault(t, "team-a/dev/"+name))
}
