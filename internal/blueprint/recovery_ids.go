package blueprint

import (
	"maps"
	"regexp"
	"slices"

	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
)

// plannedIDs returns, by type, the import ids that follow from an object's arguments.
func plannedIDs() map[string]string {
	ids := map[string]string{}
	for _, vendor := range resource.Vendors {
		maps.Copy(ids, vendor.ImportIDs)
	}
	return ids
}

var (
	// stateOnly matches the types whose objects exist nowhere but in the state, or on the worker's disk.
	stateOnly = regexp.MustCompile(`^(random|tls|null|time|local|archive|terraform)_`)
	// taggedAtBirth matches the types of EC2 that get their tags in the call that creates them, and that EC2 lists by tag.
	taggedAtBirth = regexp.MustCompile(`^aws_(instance|ebs_volume|eip|vpc|subnet|route_table|(egress_only_)?internet_gateway|nat_gateway|network_(acl|interface)|` +
		`security_group|vpc_(security_group_(in|e)gress_rule|endpoint|dhcp_options|peering_connection)|(customer|vpn)_gateway|flow_log|launch_template)$`)
)

// StateOnly reports whether the objects of a type cannot outlast a state that lacks them.
func StateOnly(terraformType string) bool { return stateOnly.MatchString(terraformType) }

// CanRepeat reports whether creating an object of a type a second time does no harm.
func (r Recovery) CanRepeat(terraformType string) bool {
	return slices.Contains(r.Repeatable, terraformType) || StateOnly(terraformType) || resource.VendorOfType(terraformType).Settings.MatchString(terraformType) && terraformType != "aws_s3_bucket_object"
}

// FoundByTag reports whether an object of a type is sure to show among those that carry its resource's tag.
func (r Recovery) FoundByTag(terraformType string) bool {
	_, known := r.Rule(terraformType)
	return known || taggedAtBirth.MatchString(terraformType)
}

// Knows reports whether Rigger has a way to settle a create of a type whose result it never heard.
func (r Recovery) Knows(terraformType string) bool {
	return r.CanRepeat(terraformType) || r.FoundByTag(terraformType) || r.IDs[terraformType] != ""
}

// PlannedID returns the import id that a create with those arguments gives its object, or "" if they do not tell.
func (r Recovery) PlannedID(terraformType string, arguments map[string]any) string {
	return identity.Fill(r.IDs[terraformType], arguments)
}

// ImportID is PlannedID for any blueprint.
func ImportID(terraformType string, arguments map[string]any) string {
	return Recovery{IDs: resource.VendorOfType(terraformType).ImportIDs}.PlannedID(terraformType, arguments)
}
