package awsprice

import (
	"slices"

	"github.com/rigger/rigger/internal/price"
)

func elasticAddress(b *price.Bill, _ price.Values) { b.Add(price.AddressItem, 1, "Public address") }

// hasAddress takes an instance that is only estimated to get a public address, unless its module decides.
func hasAddress(instance price.Values) bool {
	_, estimated := instance["public_ip"].(*price.Untold)
	decided, known := instance["associate_public_ip_address"].(bool)
	if estimated && known {
		return decided
	}
	return instance.Flag("public_ip", true) || instance.Text("public_ip") != ""
}

// hasElasticAddress reports whether an instance's address is an object that is billed by itself.
func hasElasticAddress(instance price.Values, all []price.Object) bool {
	return slices.ContainsFunc(all, func(other price.Object) bool {
		same := func(theirs, ours string) bool {
			return instance.Text(ours) != "" && other.Values.Text(theirs) == instance.Text(ours)
		}
		elastic := other.Type == "aws_eip" || other.Type == "aws_eip_association"
		return elastic && (same("instance", "id") || same("instance_id", "id") || same("public_ip", "public_ip"))
	})
}

// balancerAddresses is the least that a load balancer takes: one in each zone, unless it is given an elastic one.
func balancerAddresses(kind string, a price.Values) int {
	if a.Flag("internal", false) || kind == "gateway" || a.Text("ip_address_type") == "dualstack-without-public-ipv4" {
		return 0
	}
	zones := 1
	if kind != "classic" && kind != "network" {
		zones = 2
	}
	for _, name := range []string{"subnets", "subnet_mapping", "availability_zones"} {
		zones = max(zones, len(a.Blocks(name)))
	}
	for _, mapping := range a.Blocks("subnet_mapping") {
		if mapping.Text("allocation_id") != "" {
			zones--
		}
	}
	return zones
}
