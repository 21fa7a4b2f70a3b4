package price

import (
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

const addressItem = "address:public"

// Object is one object of a cloud, as it is or as a plan would leave it.
type Object struct {
	Address, Type string
	// Values lack what is not known yet.
	Values map[string]any
	// GetsAddress says that a machine will be assigned a public address, where only the apply tells which.
	GetsAddress bool
}

// Bill returns what the objects of one resource are billed for, without prices. Public IPv4 addresses are counted
// here, since whether a machine pays for one depends on the objects beside it.
func Bill(region string, objects []Object) (charges []resource.Charge) {
	for _, object := range objects {
		b := &bill{address: object.Address, region: resource.VendorOfType(object.Type).RegionOf(object.Values, region)}
		b.addresses(object, objects)
		charges = append(charges, Charges(object.Address, object.Type, region, object.Values)...)
		charges = append(charges, b.charges...)
	}
	for i, charge := range charges {
		charges[i].WhileRunning = charge.WhileRunning || isMachine(charge.Item)
	}
	return charges
}

func (b *bill) addresses(object Object, all []Object) {
	a := attributes(object.Values)
	switch object.Type {
	case "aws_instance":
		has := object.GetsAddress || a.text("public_ip") != ""
		gone := resource.PowerOf(a[resource.PowerPath]) == resource.PowerAbsent
		if has && !gone && !hasElasticAddress(a, all) {
			b.assignedAddresses(1)
		}
	case "google_compute_instance":
		var count int
		for _, networkInterface := range a.blocks("network_interface") {
			count += len(networkInterface.blocks("access_config"))
		}
		b.assignedAddresses(count)
	case "aws_db_instance", "aws_rds_cluster_instance":
		if a["publicly_accessible"] == true {
			b.publicAddresses(1)
		}
	case "aws_lb", "aws_alb", "aws_elb":
		b.publicAddresses(balancerAddresses(object.Type, a))
	}
}

func (b *bill) publicAddresses(count int) {
	if count == 1 {
		b.add(addressItem, 1, "Public IPv4 address")
	} else {
		b.add(addressItem, float64(count), "%d public IPv4 addresses", count)
	}
}

// assignedAddresses are those that a machine gives back when it stops.
func (b *bill) assignedAddresses(count int) {
	b.publicAddresses(count)
	for i := range b.charges {
		b.charges[i].WhileRunning = true
	}
}

// hasElasticAddress reports whether an instance's address is an object that is billed by itself.
func hasElasticAddress(instance attributes, all []Object) bool {
	return slices.ContainsFunc(all, func(other Object) bool {
		same := func(theirs, ours string) bool {
			return instance.text(ours) != "" && attributes(other.Values).text(theirs) == instance.text(ours)
		}
		elastic := other.Type == "aws_eip" || other.Type == "aws_eip_association"
		return elastic && (same("instance", "id") || same("instance_id", "id") || same("public_ip", "public_ip"))
	})
}

// balancerAddresses is the least that a load balancer takes: one in each zone, unless it is given an elastic one.
func balancerAddresses(objectType string, a attributes) int {
	if a["internal"] == true || a.text("load_balancer_type") == "gateway" ||
		a.text("ip_address_type") == "dualstack-without-public-ipv4" {
		return 0
	}
	zones := 1
	if kind := a.text("load_balancer_type"); objectType != "aws_elb" && kind != "network" {
		zones = 2
	}
	for _, name := range []string{"subnets", "subnet_mapping", "availability_zones"} {
		zones = max(zones, len(a.blocks(name)))
	}
	for _, mapping := range a.blocks("subnet_mapping") {
		if mapping.text("allocation_id") != "" {
			zones--
		}
	}
	return zones
}

// blocks returns the items of a list. One that is not a block is empty.
func (a attributes) blocks(name string) (blocks []attributes) {
	items, _ := a[name].([]any)
	for _, item := range items {
		block, _ := item.(map[string]any)
		blocks = append(blocks, block)
	}
	return blocks
}
