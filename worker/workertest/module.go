package workertest

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/rigger/rigger/client/exact"
)

// Types of objects.
const (
	Instance = "aws_instance"
	bucket   = "aws_s3_bucket"
)

// replacing has the arguments that cannot change in place.
var replacing = []string{"user_data", "bucket", "vpc_id"}

// block is one object that a module wants. An argument may be, or hold, an idOf.
type block struct {
	address   string
	arguments map[string]any
}

// idOf is the id of the object at an address.
type idOf string

// module is a blueprint with its inputs. Each block comes after those that it names.
type module struct {
	blocks  []block
	outputs map[string]idOf
}

// moduleFor knows aws-ec2 and, by its input subnets, a network with buckets.
func moduleFor(values map[string]any) module {
	tags := map[string]any{"Name": values["name"]}
	if subnets := exact.Float(values["subnets"]); values["subnets"] != nil {
		const vpc = "aws_vpc.this"
		m := module{[]block{{vpc, map[string]any{"tags": tags}}}, map[string]idOf{"vpc_id": vpc}}
		for i := range int(subnets) {
			name := fmt.Sprint(values["resource_id"], "-", i)
			m.blocks = append(m.blocks,
				block{fmt.Sprintf("aws_subnet.this[%d]", i), map[string]any{
					"vpc_id": idOf(vpc), "tags": map[string]any{"Name": fmt.Sprint("subnet-", i)},
				}},
				block{fmt.Sprintf("aws_s3_bucket.this[%d]", i), map[string]any{
					"bucket": name, "tags": map[string]any{"Name": fmt.Sprint("bucket-", i)},
				}})
		}
		return m
	}
	const group, instance = "aws_security_group.this[0]", "aws_instance.this"
	groups, _ := values["security_group_ids"].([]any)
	return module{[]block{
		{group, map[string]any{"tags": tags}},
		{instance, map[string]any{
			"instance_type": values["instance_type"], "user_data": values["user_data"],
			"tags": tags, "vpc_security_group_ids": append([]any{idOf(group)}, groups...),
		}},
	}, map[string]idOf{"instance_id": instance, "security_group_id": group}}
}

// resolve puts ids in. known is false if one is not among them yet.
func resolve(value any, ids map[string]string) (_ any, known bool) {
	switch value := value.(type) {
	case idOf:
		return ids[string(value)], ids[string(value)] != ""
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i], known = resolve(item, ids)
			if !known {
				return nil, false
			}
		}
		return items, true
	}
	return value, true
}

// Values reads a terraform.tfvars.
func Values(text []byte) (map[string]any, error) {
	file, problems := hclsyntax.ParseConfig(text, "terraform.tfvars", hcl.InitialPos)
	if problems.HasErrors() {
		return nil, problems
	}
	attributes, _ := file.Body.JustAttributes()
	values := map[string]ctyjson.SimpleJSONValue{}
	for name, attribute := range attributes {
		value, _ := attribute.Expr.Value(nil)
		values[name] = ctyjson.SimpleJSONValue{Value: value}
	}
	text, err := json.Marshal(values)
	var read map[string]any
	return read, cmp.Or(err, exact.Unmarshal(text, &read))
}
