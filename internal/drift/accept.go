package drift

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// acceptValues makes an order ask for the values that the chosen attributes have in the cloud.
func acceptValues(
	ctx context.Context, s *service.Service, tx *store.Tx, res *resource.Resource, chosen []string,
	order *request.Order, brief *resource.Brief,
) error {
	bp, err := s.Catalog.BlueprintAt(ctx, tx.Queries, res.BlueprintDigest)
	if err != nil {
		return err
	}
	inputs, drifted := maps.Clone(res.Inputs), res.Drift.Attributes()
	brief.Accepted = map[string]any{}
	for _, attribute := range chosen {
		found := drifted[attribute]
		watched := slices.Contains(res.Watch.Lasting, attribute) && res.Watch.HasAccess(found.Path)
		if watched {
			brief.Accepted[attribute] = found.After
		}
		switch {
		case found.Path == resource.PowerPath:
			brief.Halted = new(found.After == "stopped")
		case found.Sensitive:
			return resource.Invalid("attributes", "%s is sensitive, so Rigger has not kept its value.", attribute).
				WithHint("Change the input, revert the change, or ignore the attribute.")
		case res.Blueprint == resource.InstanceBlueprint && instanceInputs[attribute] != nil:
			if err := instanceInputs[attribute](res, found.After, inputs); err != nil {
				return err
			}
		case !watched || bp.Manifest.Attributes[attribute] != "":
			inputs, err = bp.Accept(inputs, attribute, found.After)
			if err != nil {
				return err
			}
		}
	}
	switch {
	case brief.Halted == nil:
	case len(chosen) == 1:
		order.Action = resource.Start
		if *brief.Halted {
			order.Action = resource.Stop
		}
		return nil
	case !*brief.Halted:
		running := *res
		running.Halted = false
		err = s.Judge.CheckQuota(ctx, tx, res, &running)
	}
	order.Inputs = inputs
	return err
}

// instanceInputs accept the attributes of aws-ec2 whose input is no plain copy, which a manifest cannot express.
var instanceInputs = map[string]func(res *resource.Resource, actual any, inputs map[string]any) error{
	"aws_instance.this." + resource.ProfilePath: func(_ *resource.Resource, actual any, inputs map[string]any) error {
		inputs["instance_profile"] = actual
		if actual == "" {
			inputs["instance_profile"] = nil
		}
		return nil
	},
	"aws_instance.this." + resource.MetadataPrefix + "http_tokens": func(
		_ *resource.Resource, actual any, inputs map[string]any,
	) error {
		inputs["require_imdsv2"] = actual == "required"
		return nil
	},
	"aws_instance.this.vpc_security_group_ids": func(res *resource.Resource, actual any, inputs map[string]any) error {
		groups, _ := actual.([]any)
		own := res.Outputs["security_group_id"]
		if own != nil && !slices.Contains(groups, own) {
			return resource.Invalid("attributes",
				"The instance was taken out of its own security group, %v, and accepting never deletes anything.", own).
				WithHint("Revert or ignore it, or apply with create_security_group false and the groups in security_group_ids.")
		}
		inputs["security_group_ids"] = slices.DeleteFunc(slices.Clone(groups), func(group any) bool {
			return group == own
		})
		return nil
	},
}
