package aws

import (
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// AccessInState reads the profile, the source check and the metadata options, and infers the elastic addresses.
func (*Client) AccessInState(instance map[string]any, all []map[string]any, actual resource.Access) resource.Access {
	access := resource.Access{resource.ProfilePath: nil}
	profile := cloud.Text(instance, resource.ProfilePath)
	if profile != "" {
		access[resource.ProfilePath] = profile
	}
	check := instance[resource.SourceCheckPath]
	if check != nil {
		access[resource.SourceCheckPath] = check
	}
	blocks, _ := instance["metadata_options"].([]any)
	for path := range actual {
		name, ok := strings.CutPrefix(path, resource.MetadataPrefix)
		if ok && len(blocks) == 1 && cloud.Value(blocks[0], name) != nil {
			access[path] = cloud.Value(blocks[0], name)
		}
	}
	// A state does not tell an elastic address from an assigned one, but one that it has never seen is new.
	elastic := cloud.Texts(actual[resource.ElasticAddressesPath])
	if !slices.ContainsFunc(all, func(object map[string]any) bool {
		return slices.Contains(elastic, cloud.Text(object, "public_ip"))
	}) {
		access[resource.ElasticAddressesPath] = []any{}
	}
	return access
}

// Rewires holds for addresses and interfaces, which are objects of their own.
func (*Client) Rewires(objectType, path string) bool {
	return (strings.HasPrefix(objectType, "aws_eip") || strings.HasPrefix(objectType, "aws_network_interface")) &&
		(path == resource.ElasticAddressesPath || path == resource.PublicAddressPath || path == resource.InterfacesPath)
}
