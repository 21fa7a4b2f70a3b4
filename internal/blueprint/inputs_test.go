package blueprint_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
)

type inputs = map[string]any

func fromJSON(t *testing.T, text string) inputs {
	t.Helper()
	var parsed inputs
	require.NoError(t, exact.Unmarshal([]byte(text), &parsed))
	return parsed
}

func requireInvalid(t *testing.T, err error, field, text string) {
	t.Helper()
	var invalid *resource.Error
	require.ErrorAs(t, err, &invalid)
	require.Equal(t, resource.CodeInvalid, invalid.Code)
	require.Equal(t, field, invalid.Field)
	require.ErrorContains(t, err, text)
}

func TestInputsAsPeopleTypeThem(t *testing.T) {
	b := everyType(t)
	for typed, want := range map[string]string{
		`{}`: `{}`,
		`{"count_of": " 30 ", "enabled": "No", "text": 12}`: `{"count_of": 30, "enabled": false, "text": "12"}`,
		`{"count_of": "", "ports": " ", "text": null}`:      `{}`,
		`{"text": " Kept As Is\r\n"}`:                       `{"text": " Kept As Is\r\n"}`,
		`{"text": ""}`:                                      `{"text": ""}`,
		`{"ports": "[80, \"443\"]"}`:                        `{"ports": [80, 443]}`,
		`{"ports": "443, 80,"}`:                             `{"ports": [443, 80]}`,
		`{"zones": ["B", " a", "b", ""]}`:                   `{"zones": ["a", "b"]}`,
		`{"labels": "{\"n\": 12345678901234567890}"}`:       `{"labels": {"n": "12345678901234567890"}}`,
		`{"key": {"name": "id", "size": null}}`:             `{"key": {"name": "id"}}`,
		`{"text": 1.10, "count_of": 1.10}`:                  `{"text": "1.10", "count_of": 1.1}`,
		`{"count_of": "9007199254740993"}`:                  `{"count_of": 9007199254740993}`,
		`{"anything": [1e21, -0, 0.1234567890123456789]}`:   `{"anything": [1000000000000000000000, 0, 0.1234567890123456789]}`,
		`{"ports": [1, null], "labels": {"a": null}}`:       `{"ports": [1, null], "labels": {"a": null}}`,
		`{"pair": [1, "2"]}`:                                `{"pair": ["1", 2]}`,
		`{"anything": {"a": [1, "2", true]}}`:               `{"anything": {"a": [1, "2", true]}}`,
	} {
		got, err := b.Validate(fromJSON(t, typed))
		require.NoError(t, err, typed)
		require.Equal(t, fromJSON(t, want), got, typed)
	}
}

func TestBadInputsAreBlamed(t *testing.T) {
	b := everyType(t)
	deep := strings.Repeat("[", 40) + strings.Repeat("]", 40)
	for _, c := range []struct{ name, value, want string }{
		{"countOf", `1`, `Did you mean "count_of"?`},
		{"tex", `null`, `Did you mean "text"?`},
		{"name", `"x"`, "Rigger sets name itself"},
		{"count_of", `"1,5"`, `must be a number such as 30 or 0.5, not "1,5"`},
		{"count_of", `"NaN"`, "must be a number"},
		{"count_of", `"1e400"`, "too large"},
		{"count_of", `1e-999999999`, "too small"},
		{"enabled", `"maybe"`, "must be true or false"},
		{"text", `["a"]`, "must be one string"},
		{"text", `"a\u0000"`, "NUL"},
		{"ports", `[1, "x"]`, "ports[1] must be a number"},
		{"pair", `["a", " "]`, "pair[1] has no value"},
		{"ports", `"[1] 2"`, "written as JSON"},
		{"ports", `"` + strings.Repeat("1,", 1001) + `"`, "the limit is 1000"},
		{"labels", `[]`, "must be an object"},
		{"key", `{"names": "x"}`, `Did you mean "name"?`},
		{"key", `{"name": "x", "debug": true}`, "The attributes are: name, size"},
		{"key", `{}`, "needs the attribute name"},
		{"key", `{"name": "x", "size": 0}`, "The size is positive."},
		{"pair", `["a"]`, "must have 2 items"},
		{"owner", `"qa"`, "Nobody is called qa."},
		{"anything", deep, "nested more than 16 deep"},
	} {
		_, err := b.Validate(fromJSON(t, `{"`+c.name+`": `+c.value+`}`))
		requireInvalid(t, err, "inputs."+c.name, c.want)
	}
	_, err := b.Validate(inputs{"text": strings.Repeat("x", 300<<10)})
	requireInvalid(t, err, "inputs", "the limit is 256")
	_, err = b.Validate(inputs{"ports": strings.Repeat("1e300,", 1000)})
	requireInvalid(t, err, "inputs", "the limit is 256")
}

func TestSensitiveInputsStayOutOfSight(t *testing.T) {
	b := everyType(t)
	for _, typed := range []inputs{{"password": "hunter2"}, {"pins": "hunter2"}, {"pins": inputs{"hunter2": "hunter2"}}} {
		_, err := b.Validate(typed)
		require.Error(t, err)
		require.NotContains(t, err.Error(), "hunter2")
	}
	plain, sensitive := b.Split(inputs{"text": "a", "password": "b"})
	require.Equal(t, inputs{"text": "a"}, plain)
	require.Equal(t, inputs{"password": "b"}, sensitive)
}

func TestMergeKeepsWhatIsLeftOut(t *testing.T) {
	current := inputs{"text": "a", "count_of": json.Number("1"), "retired": true, "enabled": true}
	got, err := everyType(t).Merge(current, inputs{"count_of": nil, "retired": nil, "ports": nil, "enabled": "false"})
	require.NoError(t, err)
	require.Equal(t, inputs{"text": "a", "enabled": false}, got)
	require.Len(t, current, 4)
}

func TestTheInstanceModulesOwnRulesApply(t *testing.T) {
	b := embedded(t, "aws-ec2")
	got, err := b.Validate(inputs{"instance_type": " T3.Micro ", "ami": "", "key_name": " My Key ", "disk_size_gb": 30})
	require.NoError(t, err)
	require.Equal(t, inputs{"instance_type": "t3.micro", "key_name": "My Key", "disk_size_gb": json.Number("30")}, got)

	_, err = b.Validate(nil)
	requireInvalid(t, err, "inputs.instance_type", "is required")
	_, err = b.Merge(got, inputs{"create_security_group": false})
	requireInvalid(t, err, "inputs.security_group_ids", "needs a shared one")
	for _, c := range []struct{ name, value, want string }{
		{"instance_type", "large", "a family and a size"},
		{"disk_size_gb", "8.5", "whole number"},
		{"tags", `{"Rigger:id": "another"}`, "reserved"},
		{"ingress", `[{"from_port": 22}]`, "needs a source"},
		{"ingress", `[{"from_port": 22, "to_port": 21, "self": true}]`, "from_port is not above to_port"},
		{"ingress", `[{"from_port": 22, "cidr_blocks": ["10.0.0.1"]}]`, "CIDR notation"},
	} {
		_, err = b.Merge(got, inputs{c.name: c.value})
		requireInvalid(t, err, "inputs."+c.name, c.want)
	}
}

func TestAcceptingDrift(t *testing.T) {
	b := embedded(t, "aws-ec2")
	const current = `{"instance_type": "t3.micro", "tags": {"a": "1"}}`
	const rule = `[{"from_port": 22, "to_port": 22, "protocol": "tcp", "cidr_blocks": ["0.0.0.0/0"], "ipv6_cidr_blocks": [],
		"prefix_list_ids": [], "security_groups": [], "self": false, "description": ""}]`
	for _, c := range []struct{ attribute, value, input, want string }{
		{`aws_instance.this.instance_type`, `"t3.large"`, "instance_type", `"t3.large"`},
		{`aws_instance.this.tags["b.c"]`, `"2"`, "tags", `{"a": "1", "b.c": "2"}`},
		{`aws_instance.this.tags["a"]`, `null`, "tags", `{}`},
		{`aws_instance.this.tags["Name"]`, `null`, "name_tag", `""`},
		{`aws_security_group.this[0].ingress`, rule, "ingress", rule},
	} {
		before := fromJSON(t, current)
		values := fromJSON(t, `{"value": `+c.value+`, "want": `+c.want+`}`)
		got, err := b.Accept(before, c.attribute, values["value"])
		require.NoError(t, err)
		got, err = b.Validate(got)
		require.NoError(t, err)
		require.Equal(t, values["want"], got[c.input])
		require.Equal(t, fromJSON(t, current), before)
	}
	_, err := b.Accept(nil, "aws_instance.this.monitoring", true)
	requireInvalid(t, err, "attributes", "Revert the change")
}
