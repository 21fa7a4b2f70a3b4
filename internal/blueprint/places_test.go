package blueprint_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
)

const placedModule = `
variable "azs" { default = [] }
variable "where" { default = "" }
variable "subnets" { default = {} }
variable "disks" { default = [] }
variable "note" { default = "" }
variable "tags" { default = {} }
variable "replica_region" { default = "" }
variable "secret_zone" {
  default   = ""
  sensitive = true
}
locals { chosen = lower(var.where) }
resource "aws_ebs_volume" "this" { availability_zone = local.chosen }
resource "aws_subnet" "this" {
  for_each          = var.subnets
  availability_zone = each.key
}
resource "aws_ssm_parameter" "this" { value = var.note }
`

func TestAZoneOutsideTheRegionIsRefused(t *testing.T) {
	b := load(t, smallManifest, placedModule)
	for name, value := range (inputs{
		"azs":     []any{"us-east-1a", " US-West-2b "},
		"where":   "us-west-2-lax-1a",
		"subnets": inputs{"usw2-az1": "10.0.1.0/24"},
		"disks":   []any{inputs{"zone": "us-west-2c"}},
	}) {
		err := b.CheckPlaces("us-east-1", nil, inputs{name: value})
		require.ErrorContains(t, err, "is in us-west-2, and this resource is in us-east-1", name)
		require.Equal(t, "inputs."+name, blueprint.Problems(err)[0].Field)
	}

	err := b.CheckPlaces("us-east-1", nil, inputs{"secret_zone": "us-west-2a"})
	require.ErrorContains(t, err, "names a place outside us-east-1")
	require.NotContains(t, err.Error(), "us-west-2")

	google := embedded(t, "gcp-compute-instance")
	require.Error(t, google.CheckPlaces("europe-west1", nil, inputs{"zone": "europe-west10-a"}))
	link := "projects/p/regions/us-east1/subnetworks/a"
	require.Error(t, google.CheckPlaces("us-central1", nil, inputs{"subnetwork": link}))
	require.NoError(t, google.CheckPlaces("us-central1", nil, inputs{"zone": "us-central1-f"}))
}

func TestAZoneThatPlacesNothingElsewhereIsAllowed(t *testing.T) {
	b := load(t, smallManifest, placedModule)
	for why, given := range map[string]inputs{
		"its own zones":    {"azs": []any{"us-east-1a", "use1-az2", "us-east-1-bos-1a"}},
		"free text":        {"note": "us-west-2a"},
		"a tag":            {"tags": inputs{"zone": "us-west-2a"}},
		"a name in DNS":    {"disks": []any{inputs{"zone": "us-west-2a.example.com"}}},
		"a second region":  {"replica_region": "us-west-2", "azs": []any{"us-west-2a"}},
		"no place of note": {"where": "rack-1a"},
	} {
		require.NoError(t, b.CheckPlaces("us-east-1", nil, given), why)
	}

	before := inputs{"azs": []any{"us-west-2a"}}
	require.NoError(t, b.CheckPlaces("us-east-1", before, inputs{"azs": []any{"us-west-2a", "us-east-1b"}}))

	aliased := load(t, smallManifest, placedModule+`
provider "aws" {
  alias  = "west"
  region = "us-west-2"
}`)
	require.NoError(t, aliased.CheckPlaces("us-east-1", nil, before))
}
