package forecast

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// costIsOpen reports whether a request may change the cost of objects beside the instance, which only a plan can price.
func (s *Forecaster) costIsOpen(f *resource.Forecast, bp *blueprint.Blueprint, wanted *resource.Resource) bool {
	open := slices.ContainsFunc(bp.ResourceTypes(), func(kind string) bool {
		return s.Meters.Cover(kind) && (kind != wanted.Vendor().Machine.Type || !wanted.CanPower())
	})
	for attribute, input := range bp.Manifest.Attributes {
		open = open || strings.Contains(attribute, "block_device") &&
			slices.ContainsFunc(f.Changes, func(change resource.FieldChange) bool { return change.Field == "inputs."+input })
	}
	return open && (f.Effect == resource.EffectCreate || f.Effect == resource.EffectUpdate)
}

// setCosts gives a forecast its costs before and after.
func setCosts(f *resource.Forecast, action resource.Action, wanted *resource.Resource, open bool) {
	before, was := &resource.Cost{}, resource.PowerAbsent
	if f.Current != nil {
		before, was = f.Current.Cost, f.Current.Power
	}
	after, will := before, was
	switch action {
	case resource.Destroy:
		after, will = &resource.Cost{}, resource.PowerAbsent
	case resource.Stop:
		will = resource.PowerStopped
	case resource.Start:
		will = resource.PowerRunning
	case resource.Apply, resource.Adopt, resource.PlanOnly:
		switch {
		case wanted.IsStack() && !open:
			after = wanted.Cost
		case wanted.CanPower() && was == resource.PowerAbsent:
			after, will = wanted.Cost, resource.PowerRunning
		case wanted.CanPower():
			after, will = wanted.Cost, wanted.WantedPower()
		case open, f.Effect == resource.EffectCreate:
			after = nil
		}
	default:
	}
	f.CostBefore, f.CostAfter, f.CostWhileRunning = resource.Compare(before, after, was, will)
}

func costSentence(f *resource.Forecast, action resource.Action, wanted *resource.Resource, open bool) string {
	before, after := f.CostBefore, f.CostAfter
	subject, present := "Its cost", "It costs %s now."
	if f.CostWhileRunning {
		subject, present = "Its cost while it runs", "It costs %s while it runs."
	}
	launches := wanted.CanPower() && (f.Current == nil || f.Current.Power == resource.PowerAbsent)
	switch {
	case f.Effect == resource.EffectOther && !action.Powers():
		return ""
	case f.Effect == resource.EffectDestroy && (before == nil || before.MonthlyUSD == 0):
		return ""
	case f.Effect == resource.EffectDestroy:
		return "That saves " + monthly(before) + "."
	case open && !wanted.CanPower():
		return "Its plan will show what it costs."
	case after == nil:
		return "Rigger has no price for it."
	case launches:
		return "It will cost " + monthly(after) + " while it runs. Its plan adds the disk and any public address."
	case before == nil:
		return "It will cost " + monthly(after) + "."
	case open && before.MonthlyUSD == after.MonthlyUSD:
		return fmt.Sprintf(present, monthly(before)) + " Its plan will show what the change costs."
	case before.MonthlyUSD == after.MonthlyUSD:
		return subject + " stays at " + monthly(after) + "."
	}
	return fmt.Sprintf("%s goes from $%.2f to %s.", subject, before.MonthlyUSD, monthly(after))
}

func monthly(cost *resource.Cost) string {
	amount := fmt.Sprintf("$%.2f a month", cost.MonthlyUSD)
	if cost.Approximate {
		return "about " + amount
	}
	return amount
}
