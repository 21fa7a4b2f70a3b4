package aws

import (
	"context"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	"github.com/aws/aws-sdk-go-v2/service/pricing/types"

	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
)

// pricingRegion is one of the few that serve the Pricing API, for all the others.
const pricingRegion = "us-east-1"

const pricesKeptHint = "The earlier prices stay in use."

// priceQuery is one part of AWS's price list. item returns the key that package price has for an offer, or "".
type priceQuery struct {
	service string
	filters map[string]string
	item    func(attributes map[string]string) string
}

func family(service, name string, item func(map[string]string) string) priceQuery {
	return priceQuery{service, map[string]string{"productFamily": name}, item}
}

// usage gives the key for one type of usage, which outside us-east-1 has its region's code in front. In the key, %s
// stands for the kind of volume.
func usage(pattern, key string) func(map[string]string) string {
	matches := regexp.MustCompile(`^([A-Z]+\d?-)?(` + pattern + `)$`).MatchString
	return func(a map[string]string) string {
		return when(matches(a["usagetype"]), strings.Replace(key, "%s", a["volumeApiName"], 1))
	}
}

func when(condition bool, key string) string {
	if !condition {
		return ""
	}
	return key
}

var (
	// Oracle's and SQL Server's prices also depend on an edition and a licence, so they stay unknown.
	databaseEngines = map[string]string{
		"PostgreSQL": "postgres", "MySQL": "mysql", "MariaDB": "mariadb",
		"Aurora PostgreSQL": "aurora-postgresql", "Aurora MySQL": "aurora-mysql",
	}
	databaseZones   = map[string]string{"Single-AZ": "single-az", "Multi-AZ": "multi-az"}
	databaseStorage = map[string]string{
		"General Purpose": "gp2", "General Purpose-GP3": "gp3",
		"Provisioned IOPS": "io1", "Provisioned IOPS-IO2": "io2", "Magnetic": "standard",
	}
	databaseIOPS = regexp.MustCompile(`RDS:(Multi-AZ-)?((GP3|IO2)-)?PIOPS$`)
	cacheNode    = regexp.MustCompile(`^([A-Z]+\d?-)?NodeUsage:`)
)

var priceQueries = []priceQuery{
	{"AmazonEC2", map[string]string{
		"operatingSystem": "Linux", "tenancy": "Shared", "preInstalledSw": "NA",
		"capacitystatus": "Used", "marketoption": "OnDemand",
	}, func(a map[string]string) string { return a["instanceType"] }},
	family("AmazonEC2", "Storage", usage(`EBS:VolumeUsage.*`, "disk:%s")),
	family("AmazonEC2", "System Operation", usage(`EBS:VolumeP-IOPS\.(gp3|piops|io2)`, "disk-iops:%s")),
	family("AmazonEC2", "NAT Gateway", usage(`NatGateway-Hours`, "gateway:nat")),
	{"AmazonVPC", map[string]string{"group": "VPCPublicIPv4Address"}, usage(`PublicIPv4:InUseAddress`, "address:public")},
	family("AWSELB", "Load Balancer-Application", usage(`LoadBalancerUsage`, "load-balancer:application")),
	family("AWSELB", "Load Balancer-Network", usage(`LoadBalancerUsage`, "load-balancer:network")),
	family("AWSELB", "Load Balancer-Gateway", usage(`LoadBalancerUsage`, "load-balancer:gateway")),
	family("AWSELB", "Load Balancer", usage(`LoadBalancerUsage`, "load-balancer:classic")),
	family("AmazonRDS", "Database Instance", func(a map[string]string) string {
		return when(!strings.Contains(a["usagetype"], "IOOptimized"),
			itemOf("rds", databaseEngines[a["databaseEngine"]], a["instanceType"], databaseZones[a["deploymentOption"]]))
	}),
	family("AmazonRDS", "Database Storage", func(a map[string]string) string {
		return when(forOpenEngines(a),
			itemOf("rds-storage", databaseStorage[a["volumeType"]], databaseZones[a["deploymentOption"]]))
	}),
	family("AmazonRDS", "Provisioned IOPS", func(a map[string]string) string {
		kind := databaseIOPS.FindStringSubmatch(a["usagetype"])
		if kind == nil || !forOpenEngines(a) {
			return ""
		}
		return itemOf("rds-iops", map[string]string{"": "io1", "GP3": "gp3", "IO2": "io2"}[kind[3]],
			databaseZones[a["deploymentOption"]])
	}),
	// The surcharge for an old version has the same attributes, and another type of usage.
	family("AmazonElastiCache", "Cache Instance", func(a map[string]string) string {
		return when(cacheNode.MatchString(a["usagetype"]),
			itemOf("cache", strings.ToLower(a["cacheEngine"]), a["instanceType"]))
	}),
}

func forOpenEngines(a map[string]string) bool {
	return a["databaseEngine"] == "Any" || a["databaseEngine"] == "PostgreSQL"
}

// itemOf joins the parts of a key, unless one is missing.
func itemOf(parts ...string) string {
	key := strings.Join(parts, ":")
	return when(!strings.Contains(key+":", "::"), key)
}

// Prices returns the on-demand price of each item in a region, in USD an hour. Instances are priced with Linux.
func (c *Client) Prices(ctx context.Context, region string) (map[string]float64, error) {
	client := pricing.NewFromConfig(c.sdk, func(o *pricing.Options) { o.Region = pricingRegion })
	hourly := map[string]float64{}
	for _, query := range priceQueries {
		if err := query.read(ctx, client, region, hourly); err != nil {
			return nil, err
		}
		if len(hourly) == 0 {
			return nil, resource.Errorf(CodeRefused, "AWS lists no prices in USD for the region %.80q.", region).
				WithHint(pricesKeptHint)
		}
	}
	return hourly, nil
}

func (q priceQuery) read(ctx context.Context, client *pricing.Client, region string, hourly map[string]float64) error {
	input := &pricing.GetProductsInput{ServiceCode: &q.service, MaxResults: aws.Int32(100)}
	input.Filters = []types.Filter{{Type: types.FilterTypeTermMatch, Field: new("regionCode"), Value: &region}}
	for field, value := range q.filters {
		input.Filters = append(input.Filters, types.Filter{Type: types.FilterTypeTermMatch, Field: &field, Value: &value})
	}
	for pages := pricing.NewGetProductsPaginator(client, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return explain(ctx, err)
		}
		for _, document := range page.PriceList {
			var o offer
			if err := json.Unmarshal([]byte(document), &o); err != nil {
				return resource.Errorf(CodeRefused, "AWS's price list cannot be read: %v.", err).WithHint(pricesKeptHint)
			}
			attributes := o.Product.Attributes
			if item, usd := q.item(attributes), o.hourlyUSD(); item != "" &&
				usd > 0 && attributes["locationType"] != "AWS Outposts" {
				hourly[item] = usd
			}
		}
	}
	return nil
}

// offer is the part of a price list's entry that Rigger reads.
type offer struct {
	Product struct{ Attributes map[string]string }
	Terms   struct {
		OnDemand map[string]struct {
			PriceDimensions map[string]struct {
				Unit         string
				PricePerUnit struct{ USD string }
			}
		}
	}
}

var hoursIn = map[string]float64{
	"hrs": 1, "gb-mo": price.HoursPerMonth, "gb-month": price.HoursPerMonth, "iops-mo": price.HoursPerMonth,
}

// hourlyUSD returns zero for an offer that has no such price.
func (o offer) hourlyUSD() (highest float64) {
	for _, term := range o.Terms.OnDemand {
		for _, dimension := range term.PriceDimensions {
			usd, err := strconv.ParseFloat(dimension.PricePerUnit.USD, 64)
			if hours := hoursIn[strings.ToLower(dimension.Unit)]; err == nil && hours > 0 {
				highest = max(highest, usd/hours)
			}
		}
	}
	return highest
}
