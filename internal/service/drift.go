package service

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

const (
	revertDrift = "revert"
	acceptDrift = "accept"
	ignoreDrift = "ignore"
)

// DecideDrift queues the run that reverts, accepts or ignores what the latest check found.
func (s *Service) DecideDrift(ctx context.Context, caller resource.Caller, name, key string, decision resource.DriftDecision) (accepted *resource.Submission, err error) {
	verdict, err := resource.ParseChoice("decision", decision.Decision, []string{revertDrift, acceptDrift, ignoreDrift})
	if err != nil {
		return nil, err
	}
	_, err = s.withResource(ctx, name, func(tx *store.Tx, res *resource.Resource) (err error) {
		// This order only tells one use of the key from another.
		asked := Order{Key: key, Request: resource.Request{Action: resource.Action(verdict), Name: res.ID, Ignore: decision.Attributes}}
		accepted, err = s.once(ctx, tx, caller, asked, func() (*resource.Submission, error) {
			return s.answerDrift(ctx, tx, caller, res, verdict, decision.Attributes)
		})
		return err
	})
	return accepted, err
}

func (s *Service) answerDrift(ctx context.Context, tx *store.Tx, caller resource.Caller, res *resource.Resource, verdict string, typed []string) (*resource.Submission, error) {
	if err := s.allows(ctx, tx.Queries, caller, res, resource.Apply); err != nil {
		return nil, err
	}
	chosen, err := chooseDrift(res, verdict, typed)
	if err != nil {
		return nil, err
	}
	order := Order{Request: resource.Request{Action: resource.Apply, Name: res.Name}, InPlaceOnly: verdict != revertDrift, Narrow: verdict != revertDrift}
	var brief resource.Brief
	switch verdict {
	case revertDrift:
		brief.Reverted = res.Watch.Lasting
	case acceptDrift:
		err = s.acceptValues(ctx, tx, res, chosen, &order, &brief)
	case ignoreDrift:
		order.Ignore = slices.Concat(res.Ignore, chosen)
	}
	if err != nil {
		return nil, err
	}
	accepted, err := s.startBriefed(ctx, tx, caller, res, order, brief)
	if err != nil {
		return nil, err
	}
	return accepted, tx.Audit(ctx, caller, resource.AuditEntry{
		Action: "drift." + verdict, Resource: res.Name, RunID: accepted.Run.ID, Detail: strings.Join(chosen, ", "),
	})
}

// chooseDrift returns the attributes that a decision means.
func chooseDrift(res *resource.Resource, verdict string, typed []string) (chosen []string, err error) {
	var spared []string
	drifted := slices.Sorted(maps.Keys(res.Drift.Attributes()))
	switch status := res.Drift.Status; {
	case status == resource.DriftNone || status == resource.DriftUnknown:
		return nil, resource.Errorf(resource.CodeConflict, "No drift of %s is known.", res.Name).WithHint("Check it first.")
	case verdict != revertDrift && (status == resource.DriftMissing || len(drifted) == 0):
		return nil, resource.Errorf(resource.CodeConflict, "%s differs by whole objects, which nobody can %s.", res.Name, verdict).
			WithHint("Revert to create what is gone, or destroy the resource.")
	}
	for _, attribute := range typed {
		attribute = strings.TrimSpace(attribute)
		if !slices.Contains(drifted, attribute) {
			return nil, resource.Invalid("attributes", "%.120q has not drifted.", attribute).WithHint("Choose from %s.", few(drifted))
		}
		chosen = append(chosen, attribute)
	}
	if chosen == nil {
		chosen = drifted
	}
	for _, attribute := range drifted {
		switch {
		case !slices.Contains(chosen, attribute):
			spared = append(spared, attribute)
		case verdict != revertDrift && (strings.HasSuffix(attribute, `["`+resource.TagID+`"]`) || strings.HasSuffix(attribute, `["`+resource.TagOwner+`"]`)):
			return nil, resource.Invalid("attributes", "%s is one of Rigger's own tags.", attribute).WithHint("Revert it.")
		}
	}
	if verdict == revertDrift && spared != nil {
		return nil, resource.Invalid("attributes", "A revert puts back everything that drifted.").
			WithHint("First accept or ignore what should stay: %s.", few(spared))
	}
	return chosen, nil
}

// acceptValues makes an order ask for the values that the chosen attributes have in AWS.
func (s *Service) acceptValues(ctx context.Context, tx *store.Tx, res *resource.Resource, chosen []string, order *Order, brief *resource.Brief) error {
	bp, err := s.blueprintAt(ctx, tx.Queries, res.BlueprintDigest)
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
				WithHint("Set the input with an apply, revert the change, or ignore the attribute.")
		case res.Blueprint == resource.InstanceBlueprint && instanceInputs[attribute] != nil:
			if err := instanceInputs[attribute](res, found.After, inputs); err != nil {
				return err
			}
		case !watched || bp.Manifest.Attributes[attribute] != "":
			if inputs, err = bp.Accept(inputs, attribute, found.After); err != nil {
				return err
			}
		}
	}
	switch {
	case brief.Halted == nil:
	case len(chosen) == 1:
		order.Action = map[bool]resource.Action{true: resource.Stop, false: resource.Start}[*brief.Halted]
		return nil
	case !*brief.Halted:
		running := *res
		running.Halted = false
		err = s.checkQuota(ctx, tx, res, &running)
	}
	order.Inputs = inputs
	return err
}

// instanceInputs accept the attributes of aws-ec2 whose input is no plain copy, which a manifest cannot express.
var instanceInputs = map[string]func(res *resource.Resource, actual any, inputs map[string]any) error{
	"aws_instance.this." + resource.ProfilePath: func(_ *resource.Resource, actual any, inputs map[string]any) error {
		if inputs["instance_profile"] = actual; actual == "" {
			inputs["instance_profile"] = nil
		}
		return nil
	},
	"aws_instance.this." + resource.MetadataPrefix + "http_tokens": func(_ *resource.Resource, actual any, inputs map[string]any) error {
		inputs["require_imdsv2"] = actual == "required"
		return nil
	},
	"aws_instance.this.vpc_security_group_ids": func(res *resource.Resource, actual any, inputs map[string]any) error {
		groups, _ := actual.([]any)
		own := res.Outputs["security_group_id"]
		if own != nil && !slices.Contains(groups, own) {
			return resource.Invalid("attributes", "The instance was taken out of its own security group, %v, and accepting never deletes anything.", own).
				WithHint("Revert or ignore it, or apply with create_security_group false and the groups in security_group_ids.")
		}
		inputs["security_group_ids"] = slices.DeleteFunc(slices.Clone(groups), func(group any) bool { return group == own })
		return nil
	},
}
