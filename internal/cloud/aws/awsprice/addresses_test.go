package awsprice

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
)

func TestEachPublicAddressIsBilledOnce(t *testing.T) {
	object := func(kind string, v values) price.Object { return price.Object{Address: kind, Type: kind, Values: v} }
	public := object("aws_instance", values{"id": "i-1", "public_ip": "203.0.113.7"})
	for name, c := range map[string]struct {
		objects          []price.Object
		running, stopped float64
	}{
		"an assigned one": {[]price.Object{public}, 3.65, 0},
		"one to come":     {[]price.Object{{Type: "aws_instance", GetsAddress: true}}, 3.65, 0},
		"none":            {[]price.Object{object("aws_instance", values{"public_ip": ""})}, 0, 0},
		"only a wish":     {[]price.Object{object("aws_instance", values{"associate_public_ip_address": true})}, 0, 0},
		"an elastic one":  {[]price.Object{public, object("aws_eip", values{"instance": "i-1"})}, 3.65, 3.65},
		"a spare one":     {[]price.Object{public, object("aws_eip", values{"instance": ""})}, 7.3, 3.65},
		"a database's":    {[]price.Object{object("aws_db_instance", values{"publicly_accessible": true})}, 3.65, 3.65},
		"a balancer's":    {[]price.Object{object("aws_lb", values{"subnets": []any{"a", "b", "c"}})}, 10.95, 10.95},
		"an internal one": {[]price.Object{object("aws_lb", values{"internal": true})}, 0, 0},
		"Google's": {[]price.Object{object("google_compute_instance", values{
			"zone": "us-central1-a", "network_interface": []any{values{"access_config": []any{values{}}}, values{}},
		})}, 3.65, 0},
	} {
		var addresses []resource.Charge
		region := resource.VendorOfType(c.objects[0].Type).HomeRegion
		for _, charge := range price.Shipped().Price(resource.VendorOfType(c.objects[0].Type), Meters.Charges(region, c.objects...)) {
			if charge.Item == "address:public" {
				addresses = append(addresses, charge)
			}
		}
		want := &resource.Cost{MonthlyUSD: c.running, StoppedUSD: c.stopped}
		require.Equal(t, want, price.WithoutInstances(addresses), name)
	}
}

func TestEverySizeThatAFormOrADocumentNamesHasAPrice(t *testing.T) {
	sizes := regexp.MustCompile(`\b(db\.)?[a-z]\d[a-z-]*\.(nano|micro|small|medium|large|\d*xlarge)\b|` +
		`\b[a-z]\d[a-z]?-(micro|small|medium|(standard|highmem|highcpu)-\d+)\b`)
	project, found := os.DirFS("../../../.."), map[string]string{}
	for _, root := range []string{"README.md", "docs", "templates", "cmd/cli", "internal/blueprint/scaffold"} {
		require.NoError(t, fs.WalkDir(project, root, func(name string, entry fs.DirEntry, err error) error {
			isTest, _ := path.Match("*test.*", path.Base(name))
			if err != nil || entry.IsDir() || isTest || path.Ext(name) == ".png" {
				return err
			}
			text, err := fs.ReadFile(project, name)
			for _, size := range sizes.FindAllString(string(text), -1) {
				found[size] = name
			}
			return err
		}))
	}
	require.Contains(t, found, "db.t4g.small")
	for size, file := range found {
		priced := price.Shipped().Monthly(resource.Vendors[0], "us-east-1", size) != nil || price.Shipped().Monthly(resource.VendorNamed("gcp"), "us-central1", size) != nil
		for _, zones := range []bool{false, true} {
			database := values{"engine": "postgres", "instance_class": size, "multi_az": zones}
			charges := price.Shipped().Price(resource.Vendors[0], chargesOf("aws_db_instance", database))
			require.True(t, priced || charges[0].Basis == resource.ListPrice, "%s, in %s", size, file)
		}
	}
}
