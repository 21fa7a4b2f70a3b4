package identity

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachTypeHasOneRow(t *testing.T) {
	seen := map[string]bool{}
	for _, kind := range Builtin {
		require.False(t, seen[kind.Type], kind.Type)
		require.True(t, kind.ID != "" || kind.FoundByTag(), kind.Type)
		seen[kind.Type] = true
	}
}

func TestAnARNGivesTheTypeAndTheImportID(t *testing.T) {
	for arn, want := range map[string][2]string{
		"arn:aws:s3:::logs":                                 {"aws_s3_bucket", "logs"},
		"arn:aws-cn:ec2:cn-north-1:1:instance/i-1":          {"aws_instance", "i-1"},
		"arn:aws:ec2:us-east-1:1:security-group-rule/sgr-1": {"aws_vpc_security_group_ingress_rule", "sgr-1"},
		"arn:aws:logs:us-east-1:1:log-group:/app/web:*":     {"aws_cloudwatch_log_group", "/app/web"},
		"arn:aws:sns:us-east-1:1:alerts":                    {"aws_sns_topic", "arn:aws:sns:us-east-1:1:alerts"},
		"arn:aws:ec2:us-east-1:1:snapshot/snap-1":           {},
		"arn:aws::us-east-1:1:nameless":                     {},
		"i-1":                                               {},
	} {
		objectType, id := Builtin.Identify(arn)
		require.Equal(t, want, [2]string{objectType, id}, arn)
	}
}

func TestAPlannedIDNeedsAllItsParts(t *testing.T) {
	site := Site{Place: Place{Account: "1", Region: "us-east-1"}, Partition: "aws", Table: Builtin}
	idOf := func(objectType string, planned values) string { return site.LookupOf(Object{objectType, planned}).ID }
	require.Equal(t, "rtb-1_::/0", idOf("aws_route", values{"route_table_id": "rtb-1", "destination_ipv6_cidr_block": "::/0"}))
	require.Equal(t, "arn:aws:sns:eu-west-1:1:a", idOf("aws_sns_topic", values{"name": "a", "region": "eu-west-1"}))
	require.Empty(t, idOf("aws_iam_role_policy", values{"role": "app", "name": nil}))
	require.Empty(t, idOf("aws_instance", nil))
}

func TestAnImportThatAlwaysSucceedsProvesNothing(t *testing.T) {
	lookup := Lookup{ID: "orders", Parts: values{"name": "orders"}}
	object := func(name, body string) values { return values{"name": name, "body": body} }
	echo := func(id string) values { return object(id, "") }
	always := func(answer values) func(string) values { return func(string) values { return answer } }
	for name, c := range map[string]struct {
		found  values
		ask    func(string) values
		madeUp bool
	}{
		"the id matters":                {object("orders-2", ""), always(nil), false},
		"an echo":                       {object("orders", ""), echo, true},
		"more than an echo":             {object("orders", "read"), echo, false},
		"the only one, of another name": {object("orders-2", ""), always(object("orders-2", "")), true},
		"the only one, of that name":    {object("orders", ""), always(object("orders", "")), false},
		"the only one, read twice": {
			values{"id": "db-1", "name": "alone", "restorable": "12:00"},
			always(values{"id": "db-1", "name": "alone", "restorable": "12:05"}), true,
		},
	} {
		require.Equal(t, c.madeUp, MadeUp(lookup.ID, c.found, lookup.Confirms(c.found), c.ask), name)
	}
}
