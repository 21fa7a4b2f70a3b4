package blueprint_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

const wideModule = `
variable "name" { default = "" }
variable "region" {
  type    = string
  default = null
}
variable "cidr" {
  type    = string
  default = "10.0.0.0/16"
}
variable "azs" {
  type    = list(string)
  default = []
}
variable "release" {
  type    = string
  default = "15"
}
variable "bucket" { type = string }
variable "days" {
  type    = number
  default = 30
  validation {
    condition     = var.days == null ? true : var.days < 100
    error_message = "At most 99."
  }
}
variable "split" {
  type    = object({ share = number, strategy = string })
  default = null
}
variable "hidden" { default = "module's own" }
`

const shaped = `name: network
inputs:
  release: {choices: [16.10, Edge], default: 16.10}
  cidr: {title: Address range, required: true}
  azs: {default: ["${rigger.region}a"], page: Placement, pick: aws-vpc.zones}
  bucket: {fixed: "${rigger.name}-${other}"}
  days:
  split: {}
`

func TestTheManifestSaysWhatCanBeSet(t *testing.T) {
	b := load(t, shaped, wideModule)
	require.Equal(t, []string{"release", "cidr", "azs", "days", "split"}, b.InputNames())

	clean, err := b.Validate(inputs{"cidr": "10.1.0.0/16", "release": " EDGE "})
	require.NoError(t, err)
	require.Equal(t, inputs{"cidr": "10.1.0.0/16", "release": "Edge"}, clean)
	for want, given := range map[string]inputs{
		"cidr is required":        {},
		"one of 16.10, Edge":      {"cidr": "a", "release": "16.1"},
		"fixes bucket":            {"cidr": "a", "bucket": "mine"},
		"fixes region":            {"cidr": "a", "region": "us-east-1"},
		"does not offer hidden":   {"cidr": "a", "hidden": "mine"},
		"needs the attribute str": {"cidr": "a", "split": inputs{"share": 1}},
	} {
		_, err := b.Validate(given)
		require.ErrorContains(t, err, want)
	}

	upgraded, err := b.Merge(inputs{"cidr": "a", "bucket": "from before"}, nil)
	require.NoError(t, err)
	require.Equal(t, inputs{"cidr": "a"}, upgraded)

	presets := string(b.Layout(clean, blueprint.Reserved{Name: "shop", Region: "eu-west-1"})["rigger_inputs_override.tf"])
	for _, want := range []string{`"eu-west-1"`, `["eu-west-1a"]`, `"shop-$${other}"`, `"16.10"`} {
		require.Contains(t, presets, "default = "+want)
	}
	stored, err := blueprint.FromArchive(b.Archive())
	require.NoError(t, err)
	require.Equal(t, b.Info(), stored.Info())
}

func TestAManifestThatNoRequestCouldMeetIsRefused(t *testing.T) {
	for listed, want := range map[string]string{
		"cidr: {}":                            "line 3: The module requires bucket",
		"bucket: {}\n  cird: {}":              `line 4: The module has no input "cird"`,
		"bucket: {titel: B}":                  `Did you mean "title"`,
		"bucket: {fixed: a, default: b}":      "is fixed, so",
		"bucket: {choices: [a], default: b}":  "must be one of a",
		"bucket: {}\n  days: {fixed: 100}":    "At most 99",
		"bucket: {}\n  days: {default: soon}": "must be a number",
		"bucket: {}\n  split: {choices: [a]}": "The choices of split",
		"bucket: {pick: nothing}":             "BLUEPRINT.OUTPUT",
	} {
		_, err := blueprint.Load(folder("name: network\ninputs:\n  "+listed, wideModule))
		require.ErrorContains(t, err, want)
	}
}

func TestNullMeansWhatItDoesToTerraform(t *testing.T) {
	b := load(t, shaped, wideModule)
	held := inputs{"cidr": "a", "days": json.Number("7")}
	edit, err := b.ReadEdit([]byte("cidr = \"a\"\ndays = 7"), []byte("cidr = \"a\"\ndays = null\nsplit = { share = 20, strategy = null }"), held, blueprint.Reserved{})
	require.NoError(t, err)
	nulled, err := b.Merge(held, edit.Over(held))
	require.NoError(t, err)
	require.Equal(t, inputs{"cidr": "a", "days": nil, "split": inputs{"share": json.Number("20"), "strategy": nil}}, nulled)
	require.Regexp(t, `days += null`, string(b.TFVars(nulled, blueprint.Reserved{})))

	kept, err := b.Merge(nulled, inputs{"cidr": "b"})
	require.NoError(t, err)
	require.Contains(t, kept, "days")
	removed, err := b.Merge(nulled, inputs{"days": nil})
	require.NoError(t, err)
	require.NotContains(t, removed, "days")
	_, err = b.Merge(nulled, inputs{"cidr": resource.Null{}})
	require.ErrorContains(t, err, "required")
}

func TestAShapedFormHasItsPagesAndPickers(t *testing.T) {
	b := load(t, shaped, wideModule)
	variables := b.Info().Variables
	require.Equal(t, []any{"16.10", "Edge"}, variables[0].Choices)
	require.Equal(t, "Address range", variables[1].Title)

	spec := generate(t, b).Spec
	require.Equal(t, []string{"Placement"}, spec.Parameters[0].Options.Pages)
	require.Equal(t, "Placement", spec.Parameters[1].Title)
	require.Equal(t, inputs{"page": "Placement"}, spec.Parameters[1].Properties["rigger_inputs"]["ui:options"])
	require.NotContains(t, spec.Steps[0].Input.Inputs, "region")
	require.Equal(t, map[string]string{"azs": "${{ parameters.azsFrom }}"}, spec.Steps[0].Input.References)
}

func TestAnUploadHoldsOnlyWhatAFolderCould(t *testing.T) {
	with := func(name string) (*blueprint.Blueprint, error) {
		return blueprint.FromFiles(map[string][]byte{"blueprint.yaml": []byte(smallManifest), "module/main.tf": {}, name: []byte("x")})
	}
	for _, name := range []string{"module/../../etc/cron", "/module/a", "beside.tf", "module/a\nb", `module/a\b`, "module/main.tf/inner"} {
		_, err := with(name)
		require.Equal(t, blueprint.CodeInvalid, resource.CodeOf(err), name)
	}
	b, err := with("module/.github/workflows/run.yml")
	require.NoError(t, err)
	require.Len(t, b.Files, 1)
}

func TestAManifestAddsToTheTableAndToWhatCanBeRepeated(t *testing.T) {
	manifest := smallManifest + "recover:\n  postgresql_role: {id: '{name}'}\nrepeatable: [postgresql_role]\n"
	b := load(t, manifest, `resource "postgresql_role" "a" {}`)
	require.Equal(t, "{name}", b.Kinds().Of("postgresql_role").ID)
	require.Equal(t, "{bucket}", b.Kinds().Of("aws_s3_bucket").ID)
	for objectType, harmless := range map[string]bool{
		"postgresql_role": true, "random_id": true, "aws_s3_bucket_policy": true, "aws_s3_bucket_ownership_controls": true,
		"aws_default_route_table": true, "aws_s3_bucket": false, "aws_s3_bucket_object": false,
	} {
		require.Equal(t, harmless, b.CanRepeat(objectType), objectType)
	}
}
