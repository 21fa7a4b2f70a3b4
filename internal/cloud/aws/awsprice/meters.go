// Package awsprice says what the objects of AWS are billed for. It needs no SDK and no credentials, so the API uses it
// too.
package awsprice

import (
	"cmp"
	"strings"

	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
)

// Meters holds the types that have list prices.
var Meters = price.Meters{
	"aws_instance":                      instance,
	"aws_ebs_volume":                    volume,
	"aws_eip":                           elasticAddress,
	"aws_nat_gateway":                   natGateway,
	"aws_lb":                            loadBalancer,
	"aws_alb":                           loadBalancer,
	"aws_elb":                           loadBalancer,
	"aws_db_instance":                   database,
	"aws_rds_cluster":                   databaseCluster,
	"aws_rds_cluster_instance":          database,
	"aws_elasticache_cluster":           cacheCluster,
	"aws_elasticache_replication_group": cacheGroup,
}

func instance(b *price.Bill, a price.Values) {
	if resource.PowerOf(a[resource.PowerPath]) == resource.PowerAbsent {
		return
	}
	b.Instance(a.Text("instance_type"))
	for _, root := range a.Blocks("root_block_device") {
		disk(b, root.Text("volume_type"), root.Number("volume_size"), root)
	}
	for _, further := range a.Blocks("ebs_block_device") {
		// A volume that is attached later shows here too, and is an object of its own.
		if further["delete_on_termination"] != false || further.Text("volume_id") == "" {
			disk(b, further.Text("volume_type"), further.Number("volume_size"), further)
		}
	}
	if (b.Object.GetsAddress || hasAddress(a)) && !hasElasticAddress(a, b.All) {
		b.AssignedAddresses(1)
	}
}

func volume(b *price.Bill, a price.Values) { disk(b, a.Text("type"), a.Number("size"), a) }

// What a gp3 disk has without paying for it.
const (
	includedIOPS       = 3000
	includedThroughput = 125
)

func disk(b *price.Bill, kind string, size float64, a price.Values) {
	b.Disk(cmp.Or(kind, "gp2"), size)
	iops, speed := a.Number("iops"), a.Number("throughput")-includedThroughput
	switch kind {
	case "gp3":
		b.Add("disk-iops:gp3", iops-includedIOPS, "%g further IOPS", iops-includedIOPS)
		b.Add("disk-throughput:gp3", speed, "%g further MiB/s", speed)
	case "io1", "io2":
		b.Add("disk-iops:"+kind, iops, "%g IOPS", iops)
	}
}

func natGateway(b *price.Bill, _ price.Values) {
	b.Add("gateway:nat", 1, "NAT gateway")
	b.Note(resource.ByUse, "Traffic")
}

func loadBalancer(b *price.Bill, a price.Values) {
	kind := cmp.Or(a.Text("load_balancer_type"), "application")
	if b.Object.Type == "aws_elb" {
		kind = "classic"
	}
	b.Add("load-balancer:"+kind, 1, "Load balancer (%s)", kind)
	b.Note(resource.ByUse, "Traffic")
	b.Addresses(balancerAddresses(kind, a))
}

func database(b *price.Bill, a price.Values) {
	class, zones := cmp.Or(a.Text("instance_class"), price.NotKnownYet), "single-az"
	if a.Flag("multi_az", true) {
		zones = "multi-az"
	}
	b.Add(strings.Join([]string{"rds", a.Text("engine"), class, zones}, ":"), 1, "%s, %s", class, zones)
	if !strings.HasPrefix(a.Text("engine"), "aurora") {
		databaseStorage(b, a, zones)
	}
	if a.Flag("publicly_accessible", true) {
		b.Addresses(1)
	}
}

func databaseStorage(b *price.Bill, a price.Values, zones string) {
	size, iops, usual := a.Number("allocated_storage"), a.Number("iops"), "gp2"
	if iops > 0 {
		usual = "io1"
	}
	kind := cmp.Or(a.Text("storage_type"), usual)
	b.Add("rds-storage:"+kind+":"+zones, size, "%g GiB of %s storage", size, kind)
	switch {
	case kind == "gp2" || kind == "standard":
		return
	case kind == "gp3" && size >= 400:
		// From this size, RDS stripes the storage over four volumes.
		iops -= 4 * includedIOPS
	case kind == "gp3":
		iops -= includedIOPS
	}
	b.Add("rds-iops:"+kind+":"+zones, iops, "%g provisioned IOPS", iops)
}

// databaseCluster has instances of its own only outside Aurora.
func databaseCluster(b *price.Bill, a price.Values) {
	class := a.Text("db_cluster_instance_class")
	if class != "" {
		b.Add("rds:"+a.Text("engine")+":"+class+":cluster", 1, "%s, as a multi-az cluster", class)
	}
	b.Note(resource.ByUse, "Storage")
}

func cacheCluster(b *price.Bill, a price.Values) {
	// A member of a group counts there.
	if a.Text("replication_group_id") == "" {
		cache(b, a, a.Number("num_cache_nodes"))
	}
}

func cacheGroup(b *price.Bill, a price.Values) {
	sharded := max(a.Number("num_node_groups"), 1) * (1 + a.Number("replicas_per_node_group"))
	cache(b, a, max(a.Number("num_cache_clusters"), sharded))
}

func cache(b *price.Bill, a price.Values, nodes float64) {
	size := cmp.Or(a.Text("node_type"), price.NotKnownYet)
	b.Add("cache:"+cmp.Or(a.Text("engine"), "redis")+":"+size, max(nodes, 1), "%g × %s", max(nodes, 1), size)
}
