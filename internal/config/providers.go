package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// Provider configures one Terraform provider for every blueprint that uses it.
type Provider struct {
	// Settings are the arguments and blocks of its provider block.
	Settings map[string]any `yaml:"settings,omitempty"`
	// Secrets gives further arguments as MOUNT/PATH#FIELD in Vault's KV v2. One within a block is BLOCK.ARGUMENT.
	Secrets map[string]string `yaml:"secrets,omitempty"`
}

var (
	providerPattern = regexp.MustCompile(`^[a-z][a-z0-9-]*(\.[a-z_][\w-]*)?$`)
	argumentPattern = regexp.MustCompile(`^[a-z_]\w*(\.[a-z_]\w*)*$`)
	secretPattern   = regexp.MustCompile(`^[^/#\s]+/[^#]+#.+$`)
)

func (r *report) providers(providers map[string]Provider) {
	for _, key := range slices.Sorted(maps.Keys(providers)) {
		at, provider := join("providers", key), providers[key]
		name, alias, _ := strings.Cut(key, ".")
		_, region := provider.Settings["region"]
		switch _, named := provider.Settings["alias"]; {
		case !providerPattern.MatchString(key) || named:
			r.add(at, "Expected a provider's name in a module, such as postgresql, or postgresql.replica for an alias.")
		case name == resource.VendorOfType(name).Provider() &&
			(alias == "" || !region || len(provider.Settings)+len(provider.Secrets) > 1):
			r.add(at,
				"Rigger configures %s from accounts. "+
					"Here an alias, such as %[1]s.replica, can be given a region and nothing else.", name)
		}
		for _, argument := range slices.Sorted(maps.Keys(provider.Secrets)) {
			if !argumentPattern.MatchString(argument) || !secretPattern.MatchString(provider.Secrets[argument]) {
				r.add(join(at+".secrets", argument),
					"Expected an argument and its place in Vault, such as password: secret/rigger/postgresql#password.")
			}
		}
	}
}
