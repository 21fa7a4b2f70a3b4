package blueprint_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

func instanceWith(t *testing.T, members string) inputs {
	t.Helper()
	held := fromJSON(t, "{"+members+"}")
	if held["instance_type"] == nil {
		held["instance_type"] = "t3.micro"
	}
	return held
}

func applied(version, latest *blueprint.Blueprint, held inputs) blueprint.Change {
	return blueprint.Change{Name: "web-1", Held: blueprint.Version{Blueprint: version, Inputs: held}, Applied: true, Latest: latest}
}

func TestRulesAboutAChangeHoldOnEveryVersion(t *testing.T) {
	latest := embedded(t, "aws-ec2")
	const large, imaged = `"disk_size_gb": 40`, `"ami": "ami-01234567"`
	for _, version := range []*blueprint.Blueprint{latest, released(t, "aws-ec2")} {
		for _, c := range []struct {
			held string
			limit
		}{
			{large, limit{`"disk_size_gb": 30`, "disk_size_gb", "This one has 40 GiB"}},
			{large, limit{`"disk_size_gb": null`, "disk_size_gb", "never shrink"}},
			{large, limit{`"disk_size_gb": ""`, "disk_size_gb", "never shrink"}},
			{``, limit{`"disk_size_gb": 19`, "disk_size_gb", "This one has 20 GiB"}},
			{large, limit{`"disk_size_gb": 30, "instance_type": "t3.large", "disk_encrypted": false`, "disk_size_gb", "never shrink"}},
			{large, limit{members: `"disk_size_gb": 41`}},
			{large, limit{members: `"disk_size_gb": 30, "user_data": "another instance"`}},
			{large, limit{members: `"disk_size_gb": 30, "instance_type": "t4g.micro"`}},

			{imaged, limit{`"instance_type": "t4g.micro"`, "instance_type", "architecture of t3.micro"}},
			{imaged + `, "instance_type": "a1.large"`, limit{`"instance_type": "g4dn.xlarge"`, "instance_type", "architecture"}},
			{imaged, limit{members: `"instance_type": "g6e.xlarge"`}},
			{imaged, limit{members: `"instance_type": "t4g.micro", "ami": "ami-76543210"`}},
			{imaged, limit{members: `"instance_type": "t4g.micro", "ami": null`}},

			{``, limit{`"disk_type": "io1"`, "disk_iops", "needs a number of IOPS"}},
			{`"disk_type": "io1"`, limit{members: `"disk_size_gb": 30`}},
			{`"disk_type": "io1"`, limit{`"key_name": "another instance"`, "disk_iops", "needs a number of IOPS"}},
			{imaged + `, "disk_size_gb": 4`, limit{`"ami": null`, "disk_size_gb", "at least 8 GiB"}},
		} {
			t.Run(c.held+" to "+c.members, func(t *testing.T) {
				held := instanceWith(t, c.held)
				_, err := version.Revise(held, fromJSON(t, "{"+c.members+"}"), applied(version, latest, held))
				c.require(t, err)
			})
		}
	}
}

func TestAChangeOfDiskTypeCarriesItsIOPS(t *testing.T) {
	b := embedded(t, "aws-ec2")
	held := instanceWith(t, `"disk_size_gb": 100`)
	_, err := b.Revise(held, inputs{"disk_type": "io2", "disk_iops": 3000}, applied(b, b, held))
	requireInvalid(t, err, "inputs.disk_iops", "another number")
	_, err = b.Revise(held, inputs{"disk_type": "io2", "disk_iops": 3001}, applied(b, b, held))
	require.NoError(t, err)
}

func TestADiskThatDoesNotExistMayBeSmaller(t *testing.T) {
	b := embedded(t, "aws-ec2")
	held := instanceWith(t, `"disk_size_gb": 40`)
	never, gone := applied(b, b, held), applied(b, b, held)
	never.Applied, gone.Missing = false, true
	for _, change := range []blueprint.Change{never, gone} {
		_, err := b.Revise(held, inputs{"disk_size_gb": 30}, change)
		require.NoError(t, err)
	}
}

func TestWhatAResourceHoldsBlocksNoOtherChange(t *testing.T) {
	for _, c := range []struct {
		blueprint, held, change string
		// adoptable is set for what can exist in AWS, which the latest version must take too.
		adoptable bool
	}{
		{"aws-ec2", `"instance_type": "t3.micro", "disk_type": "io1"`, `"instance_type": "t3.large"`, true},
		{"aws-ec2", `"instance_type": "t3.micro", "ingress": [{"from_port": 22, "security_groups": ["default"]}]`, `"disk_size_gb": 30`, true},
		{"aws-ec2", `"instance_type": "t3.micro", "ingress": [{"from_port": 22, "cidr_blocks": ["203.0.113.91/29"]}]`, `"disk_size_gb": 30`, false},
		{"aws-s3-bucket", `"bucket_name": "sthree-a..b-an"`, `"versioning": true`, true},
		{"aws-s3-bucket", `"tags": {"a": "r&d"}`, `"tags": {"a": "r&d", "b": "c"}`, true},
	} {
		old, latest := released(t, c.blueprint), embedded(t, c.blueprint)
		held, change := fromJSON(t, "{"+c.held+"}"), fromJSON(t, "{"+c.change+"}")
		_, err := old.Revise(held, change, applied(old, latest, held))
		require.NoError(t, err, c.held)

		_, upgrading := latest.Revise(held, change, applied(old, latest, held))
		_, adopting := latest.Validate(held)
		if c.adoptable {
			require.NoError(t, errors.Join(upgrading, adopting), c.held)
			continue
		}
		requireInvalid(t, upgrading, "inputs.ingress", "Change or remove it as you upgrade.")
		_, err = latest.Revise(held, inputs{"ingress": nil}, applied(old, latest, held))
		require.NoError(t, err)
	}
}

func TestAnInputOfANewerVersionAsksForAnUpgrade(t *testing.T) {
	old, latest, held := released(t, "aws-ec2"), embedded(t, "aws-ec2"), instanceWith(t, "")
	for _, change := range []inputs{{"disk_type": "io1"}, {"disk_type": "io1", "disk_iops": 500}} {
		_, err := old.Revise(held, change, applied(old, latest, held))
		requireInvalid(t, err, "inputs.disk_iops", "Upgrade the resource, and set it as you do.")
		require.Len(t, blueprint.Problems(err), 1)
	}
}

func TestAPingThatTheReleasedVersionWouldNotAdmitIsRefused(t *testing.T) {
	const ping = `{"protocol": "icmp", "from_port": 8, "self": true}`
	old, latest := released(t, "aws-ec2"), embedded(t, "aws-ec2")
	revise := func(version *blueprint.Blueprint, held, given string) error {
		has := instanceWith(t, `"ingress": [`+held+`]`)
		_, err := version.Revise(has, inputs{"ingress": "[" + given + "]"}, applied(old, latest, has))
		return err
	}
	requireInvalid(t, revise(old, "", ping), "inputs.ingress", "Set to_port to -1")
	require.NoError(t, revise(old, "", `{"protocol": "icmp", "from_port": 8, "to_port": -1, "self": true}`))
	require.NoError(t, revise(old, ping, ping+`, {"from_port": 22, "self": true}`))
	require.NoError(t, revise(latest, "", ping))
}

func TestNewerValidationsReachBackOnlyIfTheManifestSaysSo(t *testing.T) {
	const strict = `variable "size" {
  type = number
  validation {
    condition     = var.size < 10
    error_message = "Too large."
  }
}`
	old, held := load(t, smallManifest, smallModule), inputs{"size": 1}
	_, err := old.Revise(held, inputs{"size": 11}, applied(old, load(t, smallManifest, strict), held))
	require.NoError(t, err)
	_, err = old.Revise(held, inputs{"size": 11}, applied(old, load(t, smallManifest+"retroactive: true\n", strict), held))
	requireInvalid(t, err, "inputs.size", "Too large.")

	retyped := load(t, smallManifest, `variable "size" { type = string }`)
	_, err = retyped.Revise(held, inputs{"size": "large"}, applied(retyped, load(t, smallManifest+"retroactive: true\n", strict), held))
	require.NoError(t, err, "the variable is another one")
}

func TestARuleQuotesNoSensitiveValue(t *testing.T) {
	b := load(t, smallManifest+`rules:
  - {input: pin, condition: var.pin == old.pin, error_message: "From ${old.pin} to ${var.pin}."}
`, `variable "pin" { sensitive = true }`)
	held := inputs{"pin": "hunter1"}
	_, err := b.Revise(held, inputs{"pin": "hunter2"}, applied(b, b, held))
	requireInvalid(t, err, "inputs.pin", "breaks a rule")
	require.NotContains(t, err.Error()+blueprint.Problems(err)[0].Error(), "hunter")
}

func TestEffectsOfAChange(t *testing.T) {
	latest, old := embedded(t, "aws-ec2"), released(t, "aws-ec2")
	before := blueprint.Version{Blueprint: old, Inputs: instanceWith(t, `"key_name": "a"`)}
	for members, want := range map[string]blueprint.Effects{
		`"key_name": "a"`: {},
		`"disk_size_gb": 30, "disk_encrypted": false`:       {},
		`"instance_type": "t3.large"`:                       {Restarts: []string{"instance_type"}},
		`"instance_type": "m7gd.large"`:                     {Replaces: []string{"instance_type"}},
		`"instance_type": "t3.large", "key_name": "b"`:      {Replaces: []string{"key_name"}},
		`"user_data_base64": "H4sI", "ami": "ami-01234567"`: {Replaces: []string{"ami", "user_data_base64"}},
	} {
		require.Equal(t, want, latest.Effects("web-1", before, blueprint.Version{Blueprint: latest, Inputs: instanceWith(t, members)}), members)
	}
	bucket := embedded(t, "aws-s3-bucket")
	renamed := blueprint.Version{Blueprint: bucket, Inputs: inputs{"bucket_name": "logs", "versioning": true}}
	require.Equal(t, []string{"bucket_name"}, bucket.Effects("logs", blueprint.Version{Blueprint: bucket}, renamed).Replaces)
}

func TestEveryBadInputIsReportedForItsField(t *testing.T) {
	b, held := embedded(t, "aws-ec2"), instanceWith(t, `"disk_size_gb": 40`)
	_, err := b.Revise(held, inputs{
		"instance_type": nil, "amy": "x", "require_imdsv2": "maybe", "disk_type": "fast", "disk_iops": 5, "disk_size_gb": 30,
	}, applied(b, b, held))
	requireInvalid(t, err, "inputs.amy", `Did you mean "ami"?`)

	messages := map[string]string{}
	for _, problem := range blueprint.Problems(fmt.Errorf("wrapped: %w", err)) {
		messages[problem.Field] += problem.Message
	}
	require.Equal(t, map[string]string{
		"inputs.amy":            `The blueprint aws-ec2 has no input "amy".`,
		"inputs.instance_type":  "This is required.",
		"inputs.require_imdsv2": `This must be true or false, not "maybe".`,
		"inputs.disk_type":      "A root disk is gp3, gp2, io1, io2 or standard.",
		"inputs.disk_size_gb":   "A disk can grow but never shrink. This one has 40 GiB, so ask for that or more.",
	}, messages)

	other := resource.Invalid("owner", "No.")
	require.Equal(t, []*resource.Error{other}, blueprint.Problems(other))
	require.Empty(t, blueprint.Problems(errors.New("no refusal")))
}

func TestAManifestWithABadRuleIsRefused(t *testing.T) {
	rule := func(input, condition, message string) string {
		return fmt.Sprintf("rules:\n  - input: %s\n    condition: %s\n    error_message: %s\n", input, condition, message)
	}
	for manifest, want := range map[string]string{
		rule("sise", "fresh", "No."):                 `line 3: The module has no input "sise"`,
		rule("size", "var.size >", "No."):            "line 4: This is not an expression",
		rule("size", "", "No."):                      "line 4: This is not an expression",
		rule("size", "old.sise > 1", "No."):          `line 4: The module has no input "sise"`,
		rule("size", "local.a", "No."):               `line 4: The name "local" means nothing`,
		rule("size", `can(file("a"))`, "No."):        "line 4: Rigger has no function file",
		rule("size", "fresh", "No ${var.size"):       "line 5: This is not an expression",
		rule("size", "fresh", ""):                    "line 3: The rule needs an error_message",
		"rules:\n  - input: size\n    message: No\n": `line 4: The key "message" is not known`,
		"restarts: [sise]\n":                         `line 2: The module has no input "sise"`,
		"replaces: [sise]\n":                         `line 2: The module has no input "sise"`,
		"replaces_if:\n  size: fresh\n":              `line 3: The name "fresh" means nothing`,
	} {
		_, err := blueprint.Load(folder(smallManifest+manifest, smallModule))
		require.ErrorContains(t, err, want, manifest)
	}
}

func TestNullIsNoWayPastChoices(t *testing.T) {
	b := load(t, "name: x\ninputs:\n  days: {default: 7, choices: [7, 14]}\n  zones: {choices: [a, b]}", `
variable "days" { type = number }
variable "zones" {
  type    = list(string)
  default = []
}`)
	_, err := b.Revise(nil, inputs{"days": resource.Null{}}, blueprint.Change{})
	requireInvalid(t, err, "inputs.days", "null is none of them")
	_, err = b.Revise(nil, inputs{"zones": []any{"a", nil}}, blueprint.Change{})
	requireInvalid(t, err, "inputs.zones", "none of its items can be null")
	_, err = b.Revise(inputs{"days": nil}, inputs{"zones": "a"}, blueprint.Change{})
	require.NoError(t, err)
}
