package servicetest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
)

// The headings of the recipes that are not about objects.
const (
	FreezeRecipe    = "A change freeze"
	ApproversRecipe = "Two approvers in `prod`"
)

// Recipe returns the settings under a heading of the manual's recipes, with a freeze moved to the present. root is the
// way to the top of the repository.
func Recipe(t *testing.T, root, heading string) config.Policy {
	t.Helper()
	page, err := os.ReadFile(filepath.Clean(filepath.Join(root, "docs", "platform", "recipes.md")))
	require.NoError(t, err)
	found := regexp.MustCompile("(?s)\n## " + regexp.QuoteMeta(heading) + "\n\n```yaml\n(.*?)```").FindSubmatch(page)
	require.NotNil(t, found, "the manual has no recipe %q", heading)
	text := strings.NewReplacer("2030-12-20", "2020-12-20", "2031-01-03", "2231-01-03").Replace(string(found[1]))
	file := filepath.Join(t.TempDir(), "rigger.yaml")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	loaded, err := config.Load(file)
	require.NoError(t, err)
	return loaded.Policy
}

// Breach is a module that breaks a recipe if its variable lax is true.
type Breach struct {
	Name, Recipe, Denial string
	code                 string
	// Sound and Lax are its objects as a plan has them: by type, after and after_unknown.
	Sound, Lax string
}

// Module returns the code, with a default for lax.
func (b Breach) Module(lax bool) string {
	return fmt.Sprintf("variable \"name\" { type = string }\nvariable \"lax\" {\n  type = bool\n  default = %t\n}\n%s\n",
		lax, b.code)
}

// Stack returns the manifest of a stack that hands lax to its second member.
func (b Breach) Stack() string {
	return fmt.Sprintf(`name: %[1]s-stack
inputs:
  lax: {type: bool, default: false}
members:
  first: {blueprint: %[1]s}
  second: {blueprint: %[1]s, inputs: {lax: "${inputs.lax}"}}
`, b.Name)
}

const (
	bucketCode = `resource "aws_s3_bucket" "this" { bucket = var.name }
resource "aws_s3_bucket_public_access_block" "this" {
  count                   = %s
  bucket                  = aws_s3_bucket.this.id
  block_public_acls       = true
  block_public_policy     = %s
  ignore_public_acls      = true
  restrict_public_buckets = true
}`
	bucketObject = `"aws_s3_bucket": {"after": {"bucket": "b", "tags": null}, "after_unknown": {"id": true, "arn": true}}`
	blockObject  = `"aws_s3_bucket_public_access_block": {"after": {"bucket": "b", "block_public_acls": true,
		"block_public_policy": %t, "ignore_public_acls": true, "restrict_public_buckets": true}, "after_unknown": {"id": true}}`
	groupObject = `{"aws_security_group": {"after": {"ingress": [{"protocol": "tcp", "from_port": 443, "to_port": 443,
		"cidr_blocks": [%s], "ipv6_cidr_blocks": [], "security_groups": [], "self": false}]},
		"after_unknown": {"id": true, "egress": true, "ingress": [{"cidr_blocks": [false], "ipv6_cidr_blocks": []}]}}}`
	queueObject = `{"aws_sqs_queue": {"after": {"sqs_managed_sse_enabled": %t, "kms_master_key_id": null},
		"after_unknown": {"id": true, "kms_data_key_reuse_period_seconds": true}}}`
	topicObject = `{"aws_sns_topic": {"after": {"kms_master_key_id": "alias/aws/sns", "tags": %s,
		"tags_all": {"cost-centre": %q}}, "after_unknown": {"id": true, "tags_all": {}}}}`
)

// Breaches has at least one for each recipe that is about objects.
var Breaches = []Breach{{
	Name: "open-bucket", Recipe: "No public buckets", Denial: "must block all public access",
	code:  fmt.Sprintf(bucketCode, "1", "!var.lax"),
	Sound: "{" + bucketObject + "," + fmt.Sprintf(blockObject, true) + "}",
	Lax:   "{" + bucketObject + "," + fmt.Sprintf(blockObject, false) + "}",
}, {
	Name: "bare-bucket", Recipe: "No public buckets", Denial: "needs an aws_s3_bucket_public_access_block",
	code:  fmt.Sprintf(bucketCode, "var.lax ? 0 : 1", "true"),
	Sound: "{" + bucketObject + "," + fmt.Sprintf(blockObject, true) + "}",
	Lax:   "{" + bucketObject + "}",
}, {
	Name: "open-group", Recipe: "No ingress from anywhere", Denial: "open to the whole internet",
	code: `resource "aws_security_group" "this" {
  name = var.name
  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = var.lax ? ["0.0.0.0/0"] : ["10.0.0.0/8"]
  }
}`,
	Sound: fmt.Sprintf(groupObject, `"10.0.0.0/8"`), Lax: fmt.Sprintf(groupObject, `"0.0.0.0/0"`),
}, {
	Name: "plain-queue", Recipe: "Encryption everywhere", Denial: "must be encrypted",
	code: `resource "aws_sqs_queue" "this" {
  name                    = var.name
  sqs_managed_sse_enabled = !var.lax
}`,
	Sound: fmt.Sprintf(queueObject, true), Lax: fmt.Sprintf(queueObject, false),
}, {
	Name: "free-topic", Recipe: "A cost centre on every object", Denial: "contradicts the tag cost-centre=1000",
	code: `resource "aws_sns_topic" "this" {
  name              = var.name
  kms_master_key_id = "alias/aws/sns"
  tags              = var.lax ? { cost-centre = "nobody" } : null
}`,
	Sound: fmt.Sprintf(topicObject, "null", "1000"), Lax: fmt.Sprintf(topicObject, `{"cost-centre": "nobody"}`, "nobody"),
}}
