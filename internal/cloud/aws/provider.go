package aws

import (
	"maps"
	"os"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/cloud/aws/awsprice"
	"github.com/rigger/rigger/internal/resource"
)

// Dialect is that of the provider hashicorp/aws.
func (c *Cloud) Dialect() *cloud.Dialect {
	return &cloud.Dialect{
		Vendor: resource.VendorNamed("aws"), Partition: partitionOf, Meters: awsprice.Meters,
		IgnoredTags: append(resource.TagPatterns{"aws:*"}, c.settings.IgnoreTags...),
		GrowsOnly:   map[string]string{"aws_instance": "root_block_device[0].volume_size", "aws_ebs_volume": "size"},
		IsID:        isID, InRegion: func(id, region string) string { return id + "@" + region },
		Conventions: conventions, Causes: causes, AlreadyDone: alreadyDone, Denied: CodeDenied, Retried: retriedReply,
		Accepted: accepted,
	}
}

// accepted is the provider's error once RDS has answered ModifyDBInstance, which sets a password whatever follows.
var accepted = regexp.MustCompile(`^updating RDS DB Instance \([^)]*\): waiting for completion`)

// Provider agrees to work in the target's account alone, and never asks the machine that it runs on for credentials.
func (c *Cloud) Provider(target cloud.Target, labels cloud.Labels) cloud.Provider {
	tags := labels.Spelt(c.Dialect().Labels)
	return cloud.Provider{Dialect: c.Dialect(), Block: c.providerBlock(target, tags), Fetch: &asAContainer,
		Environment: map[string]string{
			"AWS_EC2_METADATA_DISABLED": "true",
			"AWS_CA_BUNDLE":             os.Getenv("AWS_CA_BUNDLE"),
			"AWS_ENDPOINT_URL":          c.settings.Endpoint,
			"HTTP_PROXY":                c.settings.HTTPProxy,
			"HTTPS_PROXY":               c.settings.HTTPProxy,
		}}
}

func (c *Cloud) providerBlock(target cloud.Target, defaultTags map[string]string) []byte {
	file := hclwrite.NewEmptyFile()
	body := file.Body().AppendNewBlock("provider", []string{"aws"}).Body()
	body.SetAttributeValue("region", cty.StringVal(target.Region))
	body.SetAttributeValue("allowed_account_ids", stringList([]string{target.AccountID}))
	if c.settings.MaxRetries > 0 {
		body.SetAttributeValue("max_retries", cty.NumberIntVal(int64(c.settings.MaxRetries)))
	}
	if c.settings.Endpoint != "" {
		body.SetAttributeValue("s3_use_path_style", cty.True)
	}
	if len(defaultTags) > 0 {
		// Keys are always quoted: a bare "for" would open a for expression.
		var tags []hclwrite.ObjectAttrTokens
		for _, key := range slices.Sorted(maps.Keys(defaultTags)) {
			tags = append(tags, hclwrite.ObjectAttrTokens{
				Name:  hclwrite.TokensForValue(cty.StringVal(key)),
				Value: hclwrite.TokensForValue(cty.StringVal(defaultTags[key])),
			})
		}
		body.AppendNewBlock("default_tags", nil).Body().SetAttributeRaw("tags", hclwrite.TokensForObject(tags))
	}
	if len(c.settings.IgnoreTags) > 0 {
		keys, prefixes := resource.TagPatterns(c.settings.IgnoreTags).Split()
		ignore := body.AppendNewBlock("ignore_tags", nil).Body()
		ignore.SetAttributeValue("keys", stringList(keys))
		ignore.SetAttributeValue("key_prefixes", stringList(prefixes))
	}
	return file.Bytes()
}

func stringList(items []string) cty.Value {
	values := make([]cty.Value, len(items))
	for i, item := range items {
		values[i] = cty.StringVal(item)
	}
	return cty.TupleVal(values)
}
