package blueprint_test

import (
	"encoding/json"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
)

var orders = blueprint.Reserved{Name: "orders", ResourceID: "id-1", Owner: "group:default/team-a", Environment: "prod"}

func TestAManifestListsDefaultsOrFixesTheName(t *testing.T) {
	const module = "variable \"name\" { type = string }\nvariable \"resource_id\" { default = \"\" }"
	for listing, want := range map[string]string{
		`{}`: "orders", `{default: "${rigger.name}_${rigger.environment}"}`: "orders_prod",
		`{fixed: "${rigger.owner}-Orders"}`: "team-a-Orders",
	} {
		b := load(t, smallManifest+"inputs:\n  name: "+listing, module)
		values, _ := b.InForce(nil, orders)
		require.Equal(t, want, values["name"])
		layout := b.Layout(nil, orders)
		require.Contains(t, string(layout["rigger_inputs_override.tf"]), `"`+want+`"`)
		require.NotContains(t, string(layout[blueprint.TFVarsFile]), "name =")
	}

	b := load(t, smallManifest+"inputs:\n  name: {required: true}\n  resource_id: {}", module)
	_, err := b.Validate(nil)
	require.ErrorContains(t, err, "name is required")
	given := map[string]any{"name": "Orders_7390", "resource_id": "table/orders"}
	clean, err := b.Validate(given)
	require.NoError(t, err)
	edit, err := b.ReadEdit(nil, b.TFVars(clean, orders), nil, orders)
	require.NoError(t, err)
	require.Equal(t, given, edit.After, "a pull request can set them")

	_, err = load(t, smallManifest, module).Validate(given)
	require.ErrorContains(t, err, "Rigger sets name itself")
}

func TestTheNameIsReadFromWhatExists(t *testing.T) {
	const variables = "variable \"name\" {}\nvariable \"fifo\" { default = false }\n"
	for _, c := range []struct{ code, block, attributes, want string }{
		{`resource "aws_sns_topic" "a" { name = var.name }`, "aws_sns_topic.a", `{"name": "Orders_7390"}`, "Orders_7390"},
		{
			"locals {\nb = local.a\na = var.fifo ? \"${var.name}.fifo\" : \"${var.name}-q\"\n}\n" +
				"resource \"aws_sqs_queue\" \"a\" {\nname = local.b\npolicy = data.x.y.json\n}",
			"aws_sqs_queue.a", `{"name": "Orders-q"}`, "Orders",
		},
		{
			"resource \"aws_vpc\" \"a\" {\ncidr_block = lower(var.name)\ntags = merge({ Name = var.name }, {})\n}",
			"aws_vpc.a", `{"cidr_block": "core", "tags": {"Name": "Core"}}`, "Core",
		},
		{`resource "aws_s3_bucket" "a" { bucket = lower(var.name) }`, "aws_s3_bucket.a", `{"bucket": "logs"}`, "logs"},
		{
			"module \"m\" {\nsource = \"./m\"\nstem = var.name\n}", "module.m.aws_sns_topic.a", `{"name": "x-Alerts"}`, "Alerts",
		},
		{`resource "aws_iam_role" "a" { path = "${var.name}/${var.name}" }`, "aws_iam_role.a", `{"path": "A/A"}`, "A"},
		{`resource "aws_sns_topic" "a" { name = "fixed" }`, "aws_sns_topic.a", `{"name": "fixed"}`, ""},
	} {
		b := load(t, smallManifest, variables+c.code, "module/m/main.tf",
			"variable \"stem\" {}\nvariable \"p\" { default = \"x\" }\n"+
				`resource "aws_sns_topic" "a" { name = "${var.p}-${var.stem}" }`)
		var attributes map[string]any
		require.NoError(t, json.Unmarshal([]byte(c.attributes), &attributes))
		found := b.NameIn(map[string][]map[string]any{c.block: {attributes}}, nil, nil)
		if c.want == "" {
			require.Nil(t, found)
		} else {
			require.Equal(t, &c.want, found, c.code)
		}
	}
}

func TestOutputsTellTheNameThatObjectsBlur(t *testing.T) {
	const topic = "variable \"name\" {}\nresource \"aws_sns_topic\" \"t\" { name = lower(var.name) }\n"
	objects := map[string][]map[string]any{"aws_sns_topic.t": {{"name": "billing"}}}
	for _, code := range []string{
		`output "path" { value = "/apps/${var.name}/" }`,
		"module \"m\" {\nsource = \"./m\"\nstem = var.name\n}\noutput \"path\" { value = module.m.path }",
	} {
		b := load(t, smallManifest, topic+code, "module/m/main.tf",
			"variable \"stem\" {}\noutput \"path\" { value = \"/apps/${var.stem}/\" }")
		require.Equal(t, new("Billing"), b.NameIn(objects, map[string]any{"path": "/apps/Billing/"}, nil), code)
		require.Equal(t, new("billing"), b.NameIn(objects, nil, nil), code)
	}
}

func TestPlaceholdersAreFilledOrRefused(t *testing.T) {
	const module = `variable "tags" { type = map(string) }` + "\n" + `variable "note" { type = string }`
	manifest := smallManifest +
		`inputs: {note: {}, tags: {default: {"${rigger.name}": "${rigger.environment}/${rigger.owner} ${HOME}"}}}`
	b := load(t, manifest, module)
	values, _ := b.InForce(nil, orders)
	require.Equal(t, map[string]any{"orders": "prod/team-a ${HOME}"}, values["tags"])

	// A resource on a version that was stored before these were known must still plan empty.
	earlier, err := json.Marshal(map[string]any{"format": 1, "files": b.Folder()})
	require.NoError(t, err)
	stored, err := blueprint.FromArchive(earlier)
	require.NoError(t, err)
	require.NotEqual(t, b.Digest, stored.Digest)
	values, _ = stored.InForce(nil, orders)
	require.Equal(t, map[string]any{"${rigger.name}": "${rigger.environment}/${rigger.owner} ${HOME}"}, values["tags"])

	for input, want := range map[string]string{
		`{default: "${rigger.env}"}`: "no value for ${rigger.env}", `{fixed: "${ rigger.name }"}`: "no value for",
		`{fixed: "a-${Rigger.Name}"}`: "no value for", `{default: "${rigger.name"}`: "no value for",
		`{choices: ["${rigger.name}"]}`: "A choice cannot hold",
	} {
		_, err := blueprint.Load(folder(smallManifest+"inputs:\n  tags: {}\n  note: "+input, module))
		require.ErrorContains(t, err, want, input)
	}
}

func TestAFolderKeepsItsHiddenFilesAndModes(t *testing.T) {
	files := folder(smallManifest, smallModule, "module/site/.well-known/a.txt", "a\r\n", "module/run.sh", "",
		"module/.env", "KEY=1", "module/..data/main.tf", "")
	plain, err := blueprint.Load(files)
	require.NoError(t, err)
	require.Equal(t, "a\r\n", string(plain.Files["site/.well-known/a.txt"]))
	require.Len(t, plain.Files, 3)

	files["module/run.sh"].Mode = 0o755
	b, err := blueprint.Load(files)
	require.NoError(t, err)
	require.NotEqual(t, plain.Digest, b.Digest)
	require.Equal(t, []fs.FileMode{0o755, 0o644, 0o600},
		[]fs.FileMode{b.Mode("run.sh"), b.Mode("main.tf"), b.Mode(blueprint.TFVarsFile)})

	packs := load(t, smallManifest, `data "archive_file" "code" {}`)
	require.Equal(t, fs.FileMode(0o644), packs.Mode("main.tf"), "a function must be able to read what is packed")
}
