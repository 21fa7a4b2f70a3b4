package resource

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// AppliedAgain is the title of an apply that asks for nothing new.
const AppliedAgain = "Apply again"

// Entitle says in a few words what the run does. before is the resource as the run finds it, and may be nil; after is
// as a success would leave it. A title names inputs, but holds no value of one other than an instance's type.
func (r *Run) Entitle(before, after *Resource) {
	r.Title = capitalised(r.purpose(before, after))
}

func (r *Run) purpose(before, after *Resource) string {
	switch {
	case r.Options.Edit != nil:
		return r.Options.Edit.purpose()
	case r.Action == Apply:
		return r.change(before, after)
	case r.Action == PlanOnly:
		return "plan: " + r.change(before, after)
	case r.Action == Check:
		return "check for drift"
	case r.Action == Adopt:
		return "adopt " + cmp.Or(r.Options.CloudID, "existing objects")
	case r.Options.Forced():
		return "destroy with all that it holds"
	case r.Via == "expiry":
		return string(r.Action) + " on expiry"
	case r.Via == "schedule":
		return string(r.Action) + " on schedule"
	}
	return string(r.Action)
}

func (e *HandEdit) purpose() string {
	switch {
	case e.Forget != "":
		return "forget " + e.Forget
	case e.Cut != "":
		return "cut the reference to " + e.Cut
	}
	return fmt.Sprintf("restore version %d of the state", e.Restore)
}

// change words an apply by why it was asked for or, failing that, by what it makes different.
func (r *Run) change(before, after *Resource) string {
	switch {
	case r.Options.Operates() && before != nil:
		return listDeeds(slices.Concat([]string{r.Options.deed()}, specDeeds(before, after), r.Timing.deeds()))
	case r.Options.PromotedFrom != "":
		return "promote from " + r.Options.PromotedFrom
	case before == nil || !before.Applied:
		return "create"
	case r.Options.Rollback:
		return "take back the upgrade"
	case r.Options.Reverts && before.Drift.Status == DriftMissing:
		return "recreate"
	case r.Options.Reverts, r.Options.InPlaceOnly && !r.Options.Narrow:
		return "revert drift"
	case r.Options.InPlaceOnly && slices.Equal(before.Ignore, after.Ignore):
		return "accept drift"
	case r.Via == "reference":
		return "follow references"
	}
	deeds := slices.Concat(specDeeds(before, after), r.Timing.deeds())
	switch {
	case len(deeds) > 0:
		return listDeeds(deeds)
	case r.Options.Upgrade:
		return "upgrade"
	case before.Drift.Status == DriftMissing:
		return "recreate"
	case before.Drift.Status == DriftFound && !r.Options.Narrow:
		return "revert drift"
	}
	return AppliedAgain
}

func listDeeds(deeds []string) string {
	if len(deeds) > 2 {
		return deeds[0] + ", " + deeds[1] + " and more"
	}
	return strings.Join(deeds, " and ")
}

// specDeeds lists what makes one Spec another, the weightiest first.
func specDeeds(before, after *Resource) (deeds []string) {
	add := func(applies bool, deed string) {
		if applies {
			deeds = append(deeds, deed)
		}
	}
	inputs := differingInputs(before.Spec, after.Spec)
	others := slices.DeleteFunc(slices.Clone(inputs), func(name string) bool {
		return after.CanPower() && after.Inputs[name] == after.InstanceType
	})
	ignoresMore := slices.ContainsFunc(after.Ignore, func(path string) bool {
		return !slices.Contains(before.Ignore, path)
	})
	sharingChanged := !slices.Equal(before.SharedWith, after.SharedWith)

	add(before.Owner != after.Owner, "transfer to "+strings.TrimPrefix(after.Owner, "group:default/"))
	add(before.BlueprintDigest != after.BlueprintDigest, "upgrade")
	add(len(others) < len(inputs), "resize to "+after.InstanceType)
	add(before.Protected && !after.Protected, "lift protection")
	add(len(others) > 0 && len(others) <= 2, "change "+strings.Join(others, ", "))
	add(len(others) > 2, fmt.Sprintf("change %d inputs", len(others)))
	add(!bytes.Equal(before.Secrets, after.Secrets), "change a secret")
	add(!before.Protected && after.Protected, "protect")
	add(ignoresMore, "ignore drift")
	add(!ignoresMore && len(after.Ignore) < len(before.Ignore), "stop ignoring drift")
	add(sharingChanged && len(after.SharedWith) > 0, "share")
	add(sharingChanged && len(after.SharedWith) == 0, "stop sharing")
	add(before.Component != after.Component || before.System != after.System, "change the service")
	add(digest(before.Deliver) != digest(after.Deliver), "change the path in Vault")
	add(before.Description != after.Description, "change the description")
	add(!slices.Equal(before.Tags, after.Tags), "change catalog tags")
	add(len(deeds) == 0 && !maps.Equal(before.RequiredTags, after.RequiredTags), "update required tags")
	return deeds
}

// differingInputs names the inputs that have another value, or refer to another output.
func differingInputs(before, after Spec) []string {
	var names []string
	for _, spec := range []Spec{before, after} {
		names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(spec.Inputs)), maps.Keys(spec.References))
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return digest(before.Inputs[name]) == digest(after.Inputs[name]) &&
			before.References[name] == after.References[name]
	})
}

func (t *Timing) deeds() (deeds []string) {
	if t != nil && t.TTL != "" {
		deeds = append(deeds, "change the expiry")
	}
	if t != nil && t.Schedule != nil {
		deeds = append(deeds, "change the schedule")
	}
	return deeds
}

func capitalised(text string) string {
	if text == "" {
		return ""
	}
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}
