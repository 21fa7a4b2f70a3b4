package price

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
)

// meters holds the types that have list prices.
var meters = map[string]func(*bill, attributes){
	"aws_instance":                      (*bill).instance,
	"aws_ebs_volume":                    func(b *bill, a attributes) { b.disk(a.text("type"), a.number("size"), a) },
	"aws_eip":                           func(b *bill, _ attributes) { b.add("address:public", 1, "Public address") },
	"aws_nat_gateway":                   (*bill).natGateway,
	"aws_lb":                            (*bill).loadBalancer,
	"aws_alb":                           (*bill).loadBalancer,
	"aws_elb":                           func(b *bill, _ attributes) { b.loadBalancer(attributes{"load_balancer_type": "classic"}) },
	"aws_db_instance":                   (*bill).database,
	"aws_rds_cluster":                   (*bill).databaseCluster,
	"aws_rds_cluster_instance":          (*bill).database,
	"aws_elasticache_cluster":           (*bill).cacheCluster,
	"aws_elasticache_replication_group": (*bill).cacheGroup,
}

// Metered reports whether the objects of a type can have a list price.
func Metered(objectType string) bool {
	return meters[objectType] != nil || objectType == resource.VendorOfType(objectType).Machine.Type
}

// Charges returns what one object is billed for, without prices. Attributes that are not known yet are absent, and
// region holds for an object that names none.
func Charges(address, objectType, region string, values map[string]any) []resource.Charge {
	a, vendor := attributes(values), resource.VendorOfType(objectType)
	b := &bill{address: address, region: vendor.RegionOf(values, region)}
	switch meter := meters[objectType]; {
	case meter != nil:
		meter(b, a)
	case objectType == vendor.Machine.Type:
		b.machine(vendor.Machine, values)
	case vendor.ByUse.MatchString(objectType):
		b.note(resource.ByUse, "Use")
	case !vendor.Free.MatchString(objectType):
		b.note(resource.NotPriced, "The object")
	}
	if b.charges == nil {
		b.note(resource.Free, "The object")
	}
	return b.charges
}

type attributes map[string]any

func (a attributes) text(name string) string {
	text, _ := a[name].(string)
	return text
}

func (a attributes) number(name string) float64 {
	return exact.Float(a[name])
}

type bill struct {
	address, region string
	charges         []resource.Charge
}

func (b *bill) add(item string, quantity float64, format string, args ...any) {
	if quantity > 0 {
		b.charges = append(b.charges, resource.Charge{Address: b.address, Region: b.region, Item: item, Quantity: quantity, What: fmt.Sprintf(format, args...)})
	}
}

func (b *bill) note(basis resource.Basis, what string) {
	b.charges = append(b.charges, resource.Charge{Address: b.address, Basis: basis, What: what})
}

const notKnownYet = "(not known yet)"

func (b *bill) instance(a attributes) {
	if resource.PowerOf(a[resource.PowerPath]) == resource.PowerAbsent {
		return
	}
	size := cmp.Or(a.text("instance_type"), notKnownYet)
	b.add(size, 1, "%s instance", size)
	for _, name := range []string{"root_block_device", "ebs_block_device"} {
		disks, _ := a[name].([]any)
		for _, item := range disks {
			// A volume that is attached later shows here too, and is an object of its own.
			if disk, _ := item.(map[string]any); name == "root_block_device" || disk["delete_on_termination"] != false || attributes(disk).text("volume_id") == "" {
				b.disk(attributes(disk).text("volume_type"), attributes(disk).number("volume_size"), disk)
			}
		}
	}
}

// machine is the meter of a machine that has none of its own.
func (b *bill) machine(machine resource.Machine, values map[string]any) {
	size := cmp.Or(machine.Size(values), notKnownYet)
	b.add(size, 1, "%s instance", size)
	for _, name := range machine.Disk {
		blocks, _ := values[name].([]any)
		values, _ = append(blocks, nil)[0].(map[string]any)
	}
	if disk := attributes(values); disk.text("type") == "" {
		b.note(resource.NotPriced, "A disk whose type is not known yet")
	} else {
		b.disk(disk.text("type"), disk.number("size"), disk)
	}
}

// What a gp3 disk has without paying for it.
const (
	includedIOPS       = 3000
	includedThroughput = 125
)

func (b *bill) disk(kind string, size float64, a attributes) {
	if kind = cmp.Or(kind, "gp2"); size == 0 {
		b.note(resource.NotPriced, "A disk whose size is not known yet")
	}
	b.add("disk:"+kind, size, "%g GiB of %s disk", size, kind)
	switch iops, speed := a.number("iops"), a.number("throughput")-includedThroughput; kind {
	case "gp3":
		b.add("disk-iops:gp3", iops-includedIOPS, "%g further IOPS", iops-includedIOPS)
		b.add("disk-throughput:gp3", speed, "%g further MiB/s", speed)
	case "io1", "io2":
		b.add("disk-iops:"+kind, iops, "%g IOPS", iops)
	}
}

func (b *bill) natGateway(attributes) {
	b.add("gateway:nat", 1, "NAT gateway")
	b.note(resource.ByUse, "Traffic")
}

func (b *bill) loadBalancer(a attributes) {
	kind := cmp.Or(a.text("load_balancer_type"), "application")
	b.add("load-balancer:"+kind, 1, "Load balancer (%s)", kind)
	b.note(resource.ByUse, "Traffic")
}

func (b *bill) database(a attributes) {
	class, zones := cmp.Or(a.text("instance_class"), notKnownYet), "single-az"
	if a["multi_az"] == true {
		zones = "multi-az"
	}
	b.add(strings.Join([]string{"rds", a.text("engine"), class, zones}, ":"), 1, "%s, %s", class, zones)
	if strings.HasPrefix(a.text("engine"), "aurora") {
		return
	}
	size, iops := a.number("allocated_storage"), a.number("iops")
	kind := cmp.Or(a.text("storage_type"), map[bool]string{true: "io1", false: "gp2"}[iops > 0])
	b.add("rds-storage:"+kind+":"+zones, size, "%g GiB of %s storage", size, kind)
	if kind == "gp3" {
		// From 400 GiB, RDS stripes the storage over four volumes.
		iops -= map[bool]float64{true: 4 * includedIOPS, false: includedIOPS}[size >= 400]
	}
	if kind != "gp2" && kind != "standard" {
		b.add("rds-iops:"+kind+":"+zones, iops, "%g provisioned IOPS", iops)
	}
}

// databaseCluster has instances of its own only outside Aurora.
func (b *bill) databaseCluster(a attributes) {
	if class := a.text("db_cluster_instance_class"); class != "" {
		b.add(strings.Join([]string{"rds", a.text("engine"), class, "cluster"}, ":"), 1, "%s, as a multi-az cluster", class)
	}
	b.note(resource.ByUse, "Storage")
}

func (b *bill) cacheCluster(a attributes) {
	// A member of a group counts there.
	if a.text("replication_group_id") == "" {
		b.cache(a, a.number("num_cache_nodes"))
	}
}

func (b *bill) cacheGroup(a attributes) {
	b.cache(a, max(a.number("num_cache_clusters"), max(a.number("num_node_groups"), 1)*(1+a.number("replicas_per_node_group"))))
}

func (b *bill) cache(a attributes, nodes float64) {
	size := cmp.Or(a.text("node_type"), notKnownYet)
	b.add("cache:"+cmp.Or(a.text("engine"), "redis")+":"+size, max(nodes, 1), "%g × %s", max(nodes, 1), size)
}
