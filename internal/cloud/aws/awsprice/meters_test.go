package awsprice

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
)

type values = map[string]any

func chargesOf(kind string, v values) []resource.Charge {
	return Meters.Charges("us-east-1", price.Object{Address: "this", Type: kind, Values: v})
}

func TestWhatAnObjectComesTo(t *testing.T) {
	for _, c := range []struct {
		kind   string
		values values
		basis  resource.Basis
		cost   *resource.Cost
	}{
		{"aws_ebs_volume", values{"type": "gp3", "size": 40.0, "iops": 4000.0, "throughput": 130.0}, resource.ListPrice, &resource.Cost{MonthlyUSD: 8.4}},
		{"aws_ebs_volume", values{"size": 10.0, "region": "eu-west-1"}, resource.ListPrice, &resource.Cost{MonthlyUSD: 1, Approximate: true}},
		{"aws_eip", nil, resource.ListPrice, &resource.Cost{MonthlyUSD: 3.65}},
		{"aws_nat_gateway", nil, resource.ListPrice, &resource.Cost{MonthlyUSD: 32.85}},
		{"aws_lb", values{"internal": true}, resource.ListPrice, &resource.Cost{MonthlyUSD: 16.43}},
		{"aws_db_instance", values{"engine": "mysql", "instance_class": "db.t4g.small", "multi_az": true, "storage_type": "gp3", "allocated_storage": 400.0, "iops": 14000.0},
			resource.ListPrice, &resource.Cost{MonthlyUSD: 219.45}},
		{"aws_elasticache_replication_group", values{"node_type": "cache.m4.large", "num_node_groups": 4.0, "replicas_per_node_group": 3.0},
			resource.ListPrice, &resource.Cost{MonthlyUSD: 1822.08}},
		{"aws_db_instance", values{"engine": "postgres", "instance_class": "db.x2g.16xlarge", "allocated_storage": 20.0}, resource.PriceUnknown, nil},
		{"aws_elasticache_cluster", nil, resource.PriceUnknown, nil},
		{"aws_sqs_queue", nil, resource.ByUse, nil},
		{"aws_glue_job", nil, resource.NotPriced, nil},
		{"aws_subnet", nil, resource.Free, &resource.Cost{}},
	} {
		charges := price.Shipped().Price(resource.Vendors[0], chargesOf(c.kind, c.values))
		require.Equal(t, c.basis, charges[0].Basis, c)
		require.Equal(t, c.cost, price.Shipped().Cost(resource.Vendors[0], nil, charges), c)
	}
}

func TestADiskIsBilledWhileItsInstanceIsStopped(t *testing.T) {
	table := price.Shipped()
	charges := table.Price(resource.Vendors[0], chargesOf("aws_instance", values{
		"instance_type": "t3.micro", "root_block_device": []any{values{"volume_type": "gp3", "volume_size": 20.0}},
	}))
	instances := []resource.Instance{{Type: "t3.micro", Region: "us-east-1"}}
	require.Equal(t, &resource.Cost{MonthlyUSD: 9.19, StoppedUSD: 1.6}, table.Cost(resource.Vendors[0], instances, charges))
	require.NotContains(t, table.Types(resource.Vendors[0]), "disk:gp3")
}
