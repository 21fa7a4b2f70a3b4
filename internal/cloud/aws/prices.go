package aws

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	"github.com/aws/aws-sdk-go-v2/service/pricing/types"

	"github.com/rigger/rigger/internal/resource"
)

// pricingRegion is one of the few that serve the Pricing API, for all the others.
const pricingRegion = "us-east-1"

// Prices returns the on-demand Linux price of each instance type in a region, in USD an hour.
func (c *Client) Prices(ctx context.Context, region string) (map[string]float64, error) {
	client := pricing.NewFromConfig(c.sdk, func(o *pricing.Options) { o.Region = pricingRegion })
	input := &pricing.GetProductsInput{ServiceCode: aws.String("AmazonEC2"), MaxResults: aws.Int32(100)}
	for field, value := range map[string]string{
		"regionCode": region, "operatingSystem": "Linux", "tenancy": "Shared",
		"preInstalledSw": "NA", "capacitystatus": "Used", "marketoption": "OnDemand",
	} {
		input.Filters = append(input.Filters, types.Filter{Type: types.FilterTypeTermMatch, Field: &field, Value: &value})
	}
	hourly := map[string]float64{}
	for pages := pricing.NewGetProductsPaginator(client, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, explain(ctx, err)
		}
		for _, document := range page.PriceList {
			var o offer
			if err := json.Unmarshal([]byte(document), &o); err != nil {
				return nil, resource.Errorf(CodeRefused, "AWS's price list cannot be read: %v.", err).WithHint(pricesKeptHint)
			}
			if name, usd := o.Product.Attributes.InstanceType, o.hourlyUSD(); name != "" && usd > 0 {
				hourly[name] = usd
			}
		}
	}
	if len(hourly) == 0 {
		return nil, resource.Errorf(CodeRefused, "AWS lists no prices in USD for the region %.80q.", region).WithHint(pricesKeptHint)
	}
	return hourly, nil
}

const pricesKeptHint = "The earlier prices stay in use."

// offer is the part of a price list's entry that Rigger reads.
type offer struct {
	Product struct {
		Attributes struct{ InstanceType string }
	}
	Terms struct {
		OnDemand map[string]struct {
			PriceDimensions map[string]struct {
				Unit         string
				PricePerUnit struct{ USD string }
			}
		}
	}
}

// hourlyUSD returns zero for an offer that has no such price.
func (o offer) hourlyUSD() (highest float64) {
	for _, term := range o.Terms.OnDemand {
		for _, dimension := range term.PriceDimensions {
			if usd, err := strconv.ParseFloat(dimension.PricePerUnit.USD, 64); err == nil && dimension.Unit == "Hrs" {
				highest = max(highest, usd)
			}
		}
	}
	return highest
}
