package rule

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"

	"github.com/rigger/rigger/internal/resource"
)

var (
	requestType   = types.NewObjectType("rigger.Request")
	resourceType  = types.NewObjectType("rigger.Resource")
	planType      = types.NewObjectType("rigger.Plan")
	changeType    = types.NewObjectType("rigger.Change")
	attributeType = types.NewObjectType("rigger.Attribute")
	objectType    = types.NewObjectType("rigger.Object")
	actionType    = types.NewObjectType("rigger.Action")
	providerType  = types.NewObjectType("rigger.Provider")

	valuesType = types.NewMapType(types.StringType, types.DynType)
	namesType  = types.NewListType(types.StringType)
)

// fields is what a rule can read. NewFacts must supply values to match.
var fields = map[string]map[string]*types.Type{
	requestType.TypeName(): {
		"action": types.StringType, "requester": types.StringType, "via": types.StringType, "time": types.TimestampType,
		"promoted_from": types.StringType, "groups": namesType,
		"operation": types.StringType, "replace": namesType,
	},
	resourceType.TypeName(): {
		"name": types.StringType, "owner": types.StringType, "region": types.StringType, "account_id": types.StringType,
		"blueprint": types.StringType, "instance_type": types.StringType, "description": types.StringType,
		"inputs": valuesType, "tags": namesType,
		"environment": types.StringType, "component": types.StringType,
		"system": types.StringType, "vault_path": types.StringType,
		"shared_with": namesType, "other_accounts": namesType,
		"new": types.BoolType, "protected": types.BoolType,
		"scheduled": types.BoolType, "expires_at": types.TimestampType,
	},
	planType.TypeName(): {
		"add": types.IntType, "change": types.IntType, "destroy": types.IntType, "changes": types.NewListType(changeType),
		"cost_before": types.DoubleType, "cost_after": types.DoubleType,
		"objects": types.NewListType(objectType), "actions": types.NewListType(actionType),
		"providers": types.NewListType(providerType),
	},
	providerType.TypeName(): {"source": types.StringType, "before": types.StringType, "after": types.StringType},
	objectType.TypeName(): {
		"address": types.StringType, "type": types.StringType, "action": types.StringType,
		"values": valuesType, "before": valuesType, "unknown": namesType, "sensitive": namesType,
		"account_id": types.StringType,
	},
	actionType.TypeName(): {
		"address": types.StringType, "type": types.StringType, "trigger": types.StringType, "values": valuesType,
	},
	changeType.TypeName(): {
		"address": types.StringType, "type": types.StringType, "action": types.StringType,
		"attributes": types.NewListType(attributeType),
	},
	attributeType.TypeName(): {
		"path": types.StringType, "before": types.DynType, "after": types.DynType,
		"unknown": types.BoolType, "sensitive": types.BoolType, "forces_replacement": types.BoolType,
	},
}

// schema shows the fields to CEL's checker, so that a misspelt one is caught when the configuration loads. The values
// are plain maps, in which an unknown value can be absent instead of zero.
type schema struct {
	*types.Registry
}

func (s schema) FindStructType(name string) (*types.Type, bool) {
	if fields[name] == nil {
		return s.Registry.FindStructType(name)
	}
	return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
}

func (s schema) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	if t, ok := fields[name][field]; ok {
		return &types.FieldType{Type: t}, true
	}
	return s.Registry.FindStructFieldType(name, field)
}

// nearestField returns a suggestion to append to the checker's complaint about a field, or "" for other complaints.
func nearestField(complaint string) string {
	field, ok := strings.CutPrefix(complaint, "undefined field ")
	if !ok {
		return ""
	}
	var names []string
	for _, object := range fields {
		names = slices.AppendSeq(names, maps.Keys(object))
	}
	return " (the nearest is '" + resource.Nearest(strings.Trim(field, "'"), names) + "')"
}

// Facts are the values of request, before, resource, plan and now for one run.
type Facts struct {
	variables map[string]any
	unknown   []*cel.AttributePatternType
	plan      *resource.Plan
	// account is the resource's own.
	account string
	// lensed keeps what through has made, for the next rule. So goroutines cannot share Facts.
	lensed map[lens]map[string]any
}

// Unplanned returns the facts with all of the plan but its costs unknown.
func (f Facts) Unplanned() Facts {
	f.unknown = slices.Clip(f.unknown)
	for _, field := range []string{"add", "change", "destroy", "changes", "objects", "actions", "providers"} {
		f.unknown = append(f.unknown, cel.AttributePattern("plan").QualString(field))
	}
	return f
}

// NewFacts describes a run to the rules. before is nil for a new resource, and then reads as an empty one.
func NewFacts(run *resource.Run, before, res *resource.Resource, plan *resource.Plan, now time.Time) Facts {
	action := run.Action.JudgedAs()
	request := map[string]any{
		"action": string(action), "requester": run.Requester, "via": run.Via,
		"time": run.CreatedAt, "promoted_from": run.Options.PromotedFrom,
		"groups":    cmp.Or(run.Caller, &resource.Caller{}).Groups,
		"operation": run.Options.Operation, "replace": run.Options.Replace,
	}
	var unknown []*cel.AttributePatternType
	for _, input := range res.Unknown {
		unknown = append(unknown, cel.AttributePattern("resource").QualString("inputs").QualString(input))
	}
	lensed := map[lens]map[string]any{}
	return Facts{plan: plan, account: res.AccountID, unknown: unknown, lensed: lensed, variables: map[string]any{
		"now":     now,
		"request": request, "before": resourceFacts(cmp.Or(before, &resource.Resource{})),
		"resource": resourceFacts(res), "plan": planFacts(action, plan),
	}}
}

func resourceFacts(res *resource.Resource) map[string]any {
	facts := map[string]any{
		"name": res.Name, "owner": res.Owner, "region": res.Region, "account_id": res.AccountID,
		"blueprint": res.Blueprint, "instance_type": res.InstanceType, "description": res.Description,
		"inputs": res.Inputs, "tags": res.Tags, "shared_with": res.SharedWith,
		"environment": res.Environment, "component": res.Component, "system": res.System,
		"vault_path": res.VaultPath(),
		"new":        !res.Applied, "protected": res.Protected, "scheduled": res.Schedule != nil,
	}
	facts["other_accounts"] = res.OtherAccountIDs()
	if res.ExpiresAt != nil {
		facts["expires_at"] = *res.ExpiresAt
	}
	return facts
}

func planFacts(action resource.Action, plan *resource.Plan) map[string]any {
	changes := make([]any, len(plan.Changes))
	for i, change := range plan.Changes {
		attributes := make([]any, len(change.Attributes))
		for j, a := range change.Attributes {
			attributes[j] = map[string]any{
				"path": a.Path, "before": a.Before, "after": a.After,
				"unknown": a.Unknown, "sensitive": a.Sensitive, "forces_replacement": a.ForcesReplacement,
			}
		}
		changes[i] = map[string]any{
			"address": change.Address, "type": change.Type, "action": string(change.Action), "attributes": attributes,
		}
	}
	facts := map[string]any{"add": plan.Add, "change": plan.Change, "destroy": plan.Destroy, "changes": changes}
	providers := make([]any, len(plan.Providers))
	for i, change := range plan.Providers {
		providers[i] = map[string]any{"source": change.Source, "before": change.Before, "after": change.After}
	}
	facts["providers"] = providers
	if plan.CostBefore != nil {
		facts["cost_before"] = plan.CostBefore.MonthlyUSD
	}
	switch {
	case action == resource.Destroy:
		facts["cost_after"] = 0.0
	case plan.CostAfter != nil:
		facts["cost_after"] = plan.CostAfter.MonthlyUSD
	}
	return facts
}
