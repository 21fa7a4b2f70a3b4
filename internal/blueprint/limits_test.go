package blueprint_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
)

// released returns a blueprint as 30017da shipped it.
func released(t *testing.T, name string) *blueprint.Blueprint {
	t.Helper()
	b, err := blueprint.Load(os.DirFS("testdata/30017da/" + name))
	require.NoError(t, err)
	return b
}

// limit is a request's inputs as the members of a JSON object, with the input that is refused and a part of the reason.
// Without a reason they are accepted.
type limit struct{ members, input, reason string }

func (c limit) require(t *testing.T, err error) {
	t.Helper()
	if c.reason == "" {
		require.NoError(t, err)
		return
	}
	requireInvalid(t, err, "inputs."+c.input, c.reason)
	require.Len(t, blueprint.Problems(err), 1)
}

// repeated joins count texts, each made from its number.
func repeated(count int, format string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(items, ",")
}

func rules(list, reason string) limit { return limit{`"ingress": [` + list + `]`, "ingress", reason} }

func instanceLimits() []limit {
	zeros := func(count int) string { return base64.StdEncoding.EncodeToString(make([]byte, count)) }
	disk := func(kind string, size, iops int) string {
		return fmt.Sprintf(`"disk_type": %q, "disk_size_gb": %d, "disk_iops": %d`, kind, size, iops)
	}
	ranges := func(count int) string {
		return `{"from_port": 1, "ipv6_cidr_blocks": [` + repeated(count, `"fd00::%x/128"`) + `]}`
	}
	return []limit{
		{`"instance_type": "u-6tb1.metal"`, "", ""},
		{`"ami": "ami-0123456789abcdef0", "subnet_id": "subnet-01234567", "disk_size_gb": 1`, "", ""},
		{`"ami": "ami-0123456789ab"`, "ami", "8 or 17"},
		{`"subnet_id": "subnet-0123456789abcdef"`, "subnet_id", "8 or 17"},
		{`"security_group_ids": ["sg-012345678"]`, "security_group_ids", "8 or 17"},
		{`"security_group_ids": [` + repeated(16, `"sg-%08x"`) + `], "create_security_group": false`, "", ""},
		{`"security_group_ids": [` + repeated(16, `"sg-%08x"`) + `]`, "security_group_ids", "16 security groups"},
		{`"instance_profile": "a_+=,.@-Z", "key_name": "Team's key (2)"`, "", ""},
		{`"instance_profile": "arn:aws:iam::123456789012:instance-profile/web"`, "instance_profile", "not its ARN"},
		{`"instance_profile": "` + strings.Repeat("a", 129) + `"`, "instance_profile", "name of the instance profile"},
		{`"key_name": "clé"`, "key_name", "ASCII"},

		{`"user_data": "` + strings.Repeat("é", 8192) + `"`, "", ""},
		{`"user_data": "` + strings.Repeat("é", 8192) + `x"`, "user_data", "in bytes"},
		{`"user_data": "` + strings.Repeat(`\r\n`, 16384) + `"`, "", ""},
		{`"user_data_base64": "` + zeros(16384) + `"`, "", ""},
		{`"user_data_base64": "` + zeros(16385) + `"`, "user_data_base64", "16 KiB"},
		{`"user_data_base64": "H4sI\r\nAA==\n"`, "", ""},
		{`"user_data_base64": "H4sIAA"`, "user_data_base64", "padding"},
		{`"user_data_base64": "H4sI", "user_data": "x"`, "user_data_base64", "not both"},

		{`"disk_size_gb": 8`, "", ""},
		{`"disk_size_gb": 7`, "disk_size_gb", "at least 8 GiB"},
		{`"disk_size_gb": 65536`, "", ""},
		{`"disk_size_gb": 65537`, "disk_size_gb", "65536"},
		{`"disk_type": "gp2", "disk_size_gb": 16384`, "", ""},
		{`"disk_type": "gp2", "disk_size_gb": 16385`, "disk_size_gb", "gp2 has 1 to 16384 GiB"},
		{`"disk_type": "standard", "disk_size_gb": 1025`, "disk_size_gb", "1 to 1024 GiB"},
		{`"disk_type": "st1"`, "disk_type", "A root disk is"},
		{`"disk_type": "io1"`, "disk_iops", "such as 1000"},
		{`"disk_type": "io2"`, "disk_iops", "needs a number of IOPS"},
		{disk("io1", 16385, 100), "disk_size_gb", "4 to 16384"},
		{disk("io2", 3, 100) + `, "ami": "ami-01234567"`, "disk_size_gb", "4 to 65536"},
		{disk("io1", 20, 1000), "", ""},
		{disk("io1", 20, 1001), "disk_iops", "50 for each GiB"},
		{disk("io1", 20, 99), "disk_iops", "100 to 64000"},
		{disk("io1", 2000, 64001), "disk_iops", "100 to 64000"},
		{disk("io2", 256, 256000), "", ""},
		{disk("io2", 20, 20001), "disk_iops", "1000 for each GiB"},
		{disk("io2", 300, 256001), "disk_iops", "256000"},
		{disk("gp3", 160, 80000), "", ""},
		{disk("gp3", 1, 3000) + `, "ami": "ami-01234567"`, "", ""},
		{disk("gp3", 20, 2999), "disk_iops", "3000 to 80000"},
		{disk("gp3", 20, 10001), "disk_iops", "500 for each GiB"},
		{disk("gp2", 20, 3000), "disk_iops", "Remove it for gp2"},
		{`"disk_iops": 3000.5`, "disk_iops", "whole number"},

		rules(`{"from_port": 0, "to_port": 65535, "protocol": "UDP", "self": true, "description": "aZ0 ._-:/()#,@[]+=&;{}!$*"}`, ""),
		rules(`{"from_port": 22, "self": true, "description": "the team's VPN"}`, "no apostrophe"),
		rules(`{"from_port": 22, "self": true, "description": "`+strings.Repeat("x", 256)+`"}`, "up to 255"),
		rules(`{"from_port": 22, "cidr_blocks": ["0.0.0.0/0", "203.0.113.91/32"], "ipv6_cidr_blocks": ["::/0", "2001:DB8:0::/48"]}`, ""),
		rules(`{"from_port": 22, "cidr_blocks": ["10.0.0.0/8", "203.0.113.91/29"]}`, "write 203.0.113.88/29 for 203.0.113.91/29."),
		rules(`{"from_port": 22, "ipv6_cidr_blocks": ["2001:db8::1/64"]}`, "write 2001:db8::/64 for"),
		rules(`{"from_port": 22, "cidr_blocks": ["::/0"]}`, "IPv6 ranges in ipv6_cidr_blocks"),
		rules(`{"from_port": 22, "ipv6_cidr_blocks": ["10.0.0.0/8"]}`, "IPv4 ranges go in cidr_blocks"),
		rules(`{"from_port": 22, "cidr_blocks": ["10.0.0.0/33"]}`, "CIDR notation"),
		rules(`{"from_port": 22.5, "self": true}`, "whole number"),
		rules(`{"from_port": 65536, "protocol": "6", "self": true}`, "0 to 65535"),
		rules(`{"from_port": 0, "protocol": "255", "self": true}, {"from_port": -1, "protocol": "All", "self": true}`, ""),
		rules(`{"from_port": 0, "protocol": "256", "self": true}`, "0 to 255"),
		rules(`{"from_port": 22, "protocol": "all", "self": true}`, "has no ports"),
		rules(`{"from_port": 8, "protocol": "icmp", "self": true}, {"from_port": -1, "protocol": "icmpv6", "self": true}`, ""),
		rules(`{"from_port": 0, "to_port": 65535, "protocol": "icmp", "self": true}`, "the type and to_port the code"),
		rules(`{"from_port": -1, "to_port": 0, "protocol": "58", "self": true}`, "only with any code"),
		rules(`{"from_port": 22, "prefix_list_ids": ["pl-63a5400a"], "security_groups": ["sg-01234567", "123456789012/sg-76543210"]}`, ""),
		rules(`{"from_port": 22, "prefix_list_ids": ["office"]}`, "prefix list id"),
		rules(`{"from_port": 22, "security_groups": ["default"]}`, "by its id"),
		rules(`{"from_port": 22, "self": true}, {"from_port": 22, "self": true}, {"from_port": 23, "self": true, "description": "b"}`, ""),
		rules(`{"from_port": 22, "self": true}, {"from_port": 22, "to_port": 22, "protocol": "6", "self": true, "description": "b"}`, "Two rules"),
		rules(`{"from_port": 1, "ipv6_cidr_blocks": ["FD00::/8"]}, {"from_port": 1, "ipv6_cidr_blocks": ["fd00:0::/8"], "description": "b"}`, "Two rules"),
		rules(ranges(1000)+`, {"from_port": 1, "cidr_blocks": ["10.0.0.0/8"]}`, ""),
		rules(ranges(1000)+`, {"from_port": 2, "self": true}`, "1000 rules"),

		{`"tags": {` + repeated(47, `"k%d": "it's (any) text!"`) + `}`, "", ""},
		{`"tags": {` + repeated(48, `"k%d": ""`) + `}`, "tags", "room for 47"},
		{`"tags": {` + repeated(48, `"k%d": ""`) + `}, "name_tag": "", "create_security_group": false, "security_group_ids": "sg-01234567"`, "", ""},
		{`"tags": {"` + strings.Repeat("é", 128) + `": "` + strings.Repeat("é", 256) + `"}`, "", ""},
		{`"tags": {"` + strings.Repeat("k", 129) + `": ""}`, "tags", "1 to 128"},
		{`"tags": {"": "v"}`, "tags", "1 to 128"},
		{`"tags": {"k": "` + strings.Repeat(`x\u0301`, 129) + `"}`, "tags", "up to 256"},
		{`"tags": {"AWS:k": "v"}`, "tags", "reserved"},
		{`"name_tag": "` + strings.Repeat("x", 257) + `"`, "name_tag", "256"},
	}
}

func bucketLimits() []limit {
	limits := []limit{
		{`"tags": {"Coût du projet": "a_.:/=+-@ 1", "Name": ""}`, "", ""},
		{`"tags": {"team": "a, b (ops)"}`, "tags", "rules out , ( )"},
		{`"tags": {"r&d": ""}`, "tags", "rules out &"},
		{`"tags": {` + repeated(48, `"k%d": ""`) + `}`, "", ""},
		{`"tags": {` + repeated(49, `"k%d": ""`) + `}`, "tags", "room for 48"},
		{`"tags": {"k": "` + strings.Repeat("x", 257) + `"}`, "tags", "up to 256"},
		{`"tags": {"aws:k": "v"}`, "tags", "reserved"},
	}
	for reason, names := range map[string][]string{
		"":           {"a.b", "a--b", "1.2.3", "10.0.0.1a", "sthree", "s3alias", "japan", strings.Repeat("a", 63)},
		"3 to 63":    {"ab", "a_b", "-ab", "ab.", strings.Repeat("a", 64)},
		"each side":  {"a..b", "a.-b", "a-.b"},
		"IP address": {"192.168.5.4"},
		"start with": {"xn--a", "sthree-a", "amzn-s3-demo-a"},
		"end in":     {"a-s3alias", "a--ol-s3", "a.mrap", "a--x-s3", "a--table-s3", "a-123456789012-us-east-1-an"},
	} {
		for _, name := range names {
			limits = append(limits, limit{fmt.Sprintf(`"bucket_name": %q`, name), "bucket_name", reason})
		}
	}
	return limits
}

func TestWhatAWSWouldRefuseIsRefusedOnArrival(t *testing.T) {
	for _, kind := range []struct {
		name   string
		base   inputs
		limits []limit
	}{{"aws-ec2", inputs{"instance_type": "t3.micro"}, instanceLimits()}, {"aws-s3-bucket", nil, bucketLimits()}} {
		latest, old := embedded(t, kind.name), released(t, kind.name)
		for _, c := range kind.limits {
			t.Run(fmt.Sprintf("%.90s", c.members), func(t *testing.T) {
				given := fromJSON(t, "{"+c.members+"}")
				_, err := latest.Revise(kind.base, given, blueprint.Change{Name: "web-1"})
				c.require(t, err)

				if c.reason != "" {
					held := blueprint.Version{Blueprint: old, Inputs: kind.base}
					_, err = old.Revise(kind.base, given, blueprint.Change{Name: "web-1", Held: held, Applied: true, Latest: latest})
					require.Error(t, err, "a resource on the released version")
				}
			})
		}
	}
}

func TestABucketNamedAfterItsResourceHasAValidName(t *testing.T) {
	b := embedded(t, "aws-s3-bucket")
	for _, name := range []string{"sthree", "sthree-logs", "amzn-s3-demo"} {
		_, err := b.Revise(nil, nil, blueprint.Change{Name: name})
		requireInvalid(t, err, "inputs.bucket_name", "named after "+name)
		_, err = b.Revise(nil, inputs{"bucket_name": "logs"}, blueprint.Change{Name: name})
		require.NoError(t, err)
	}
	for _, name := range []string{"a", "sthreefold", "logs-s3alias"} {
		_, err := b.Revise(nil, nil, blueprint.Change{Name: name})
		require.NoError(t, err, name)
	}
}
