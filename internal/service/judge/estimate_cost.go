package judge

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// untoldCharge makes a cost unknown, where the number or the size of some objects is.
var untoldCharge = resource.Charge{Address: "module", What: "What only a plan can tell", Basis: resource.PriceUnknown}

// Untold reports whether a charge of an estimate lacks a price only because a plan has yet to tell what it is for.
func Untold(charge resource.Charge) bool {
	return charge == untoldCharge || strings.Contains(charge.Item, price.NotKnownYet)
}

// EstimateCost is Estimate without the inputs. A stack's cost is the one that its draft has from its members.
func (s *Judge) EstimateCost(
	ctx context.Context, q store.Queries, current, wanted *resource.Resource, unknown []string,
) (*resource.Plan, error) {
	after, err := s.foreseeChange(ctx, q, current, wanted, unknown)
	if err != nil {
		return nil, err
	}
	plan := &resource.Plan{Charges: after.Charges}
	plan.CostBefore, plan.CostAfter = costs(resource.Apply, current, after)
	var had []resource.Charge
	if current != nil && current.Applied && current.Owner == wanted.Owner {
		had = current.Charges
	}
	plan.Unpriced = unpriced(had, slices.DeleteFunc(slices.Clone(after.Charges), Untold))
	return plan, nil
}

// foreseeChange returns the resource that is wanted, with the charges and the cost that its module calls for.
func (s *Judge) foreseeChange(
	ctx context.Context, q store.Queries, current, wanted *resource.Resource, unknown []string,
) (*resource.Resource, error) {
	stands := current != nil && current.Applied
	switch {
	case wanted.IsStack() && (len(unknown) > 0 || wanted.Cost == nil):
		return &resource.Resource{Charges: []resource.Charge{untoldCharge}}, nil
	case wanted.IsStack():
		return wanted, nil
	case stands && len(unknown) == 0 && !lacksObjects(current) && sameToModule(current, wanted):
		if wanted.CanPower() {
			return s.holding(ctx, q, wanted, nil, current.Charges)
		}
		// No input names their type, so the instances count as they are.
		return s.holding(ctx, q, wanted, current.Instances, current.Charges)
	}
	var actual []resource.Charge
	before := &sight{}
	if stands {
		var err error
		actual = current.Charges
		before, err = s.foresee(ctx, q, current, nil, func(string) bool { return false })
		if err != nil {
			return nil, err
		}
		if lacksObjects(current) {
			before.keep(actual)
		}
	}
	exists := addressesOf(before.charges)
	after, err := s.foresee(ctx, q, wanted, unknown, func(address string) bool { return !exists[address] })
	if err != nil {
		return nil, err
	}
	charges := revise(actual, before.charges, after.charges)
	if after.untold.Unmeasured || before.untold.Unmeasured {
		charges = append(charges, untoldCharge)
	}
	view, err := s.holding(ctx, q, wanted, after.instances, charges)
	if err != nil {
		return nil, err
	}
	if after.withoutInstances && view.CanPower() {
		view.Cost = price.WithoutInstances(view.Charges)
	}
	if view.Cost != nil && after.untold.Guessed {
		view.Cost.Approximate = true
	}
	return view, nil
}

func sameToModule(a, b *resource.Resource) bool {
	return a.BlueprintDigest == b.BlueprintDigest && bytes.Equal(a.Secrets, b.Secrets) &&
		len(resource.ChangedValues(a.Inputs, b.Inputs)) == 0
}

// lacksObjects reports whether an apply would make some objects again.
func lacksObjects(res *resource.Resource) bool {
	return res.Drift.Status == resource.DriftMissing || res.Power == resource.PowerAbsent
}

// sight is what a module's code tells of its bill. The charges have no prices.
type sight struct {
	charges   []resource.Charge
	instances []resource.Instance
	// withoutInstances is set if the module has a block for instances, and asks for none.
	withoutInstances bool
	untold           price.Untold
}

// foresee meters the objects that a resource's module asks for. Only the cloud tells whether a new instance gets a
// public address.
func (s *Judge) foresee(
	ctx context.Context, q store.Queries, res *resource.Resource, unknown []string, isNew func(address string) bool,
) (*sight, error) {
	bp, err := s.Catalog.BlueprintAt(ctx, q, res.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	seen, vendor := &sight{}, res.Vendor()
	objects, whole := bp.Foresee(blueprint.Question{
		Facts: blueprint.ReservedOf(res, res.Spec), Inputs: res.Inputs,
		Unknown: slices.Concat(unknown, res.SensitiveInputs), Detailed: s.Meters.Cover, Untold: &seen.untold,
	})
	var billed []price.Object
	for _, object := range objects {
		if object.Type == vendor.Machine.Type {
			instance := vendor.Instance(object.Arguments, res.Region)
			instance.Power = resource.PowerRunning
			seen.instances = append(seen.instances, instance)
			if isNew(object.Address) {
				object.Arguments["public_ip"] = &seen.untold
			}
		}
		if resource.VendorOfType(object.Type).Holds(object.Type) {
			billed = append(billed, price.Object{Address: object.Address, Type: object.Type, Values: object.Arguments})
		}
	}
	seen.charges = s.Meters.Charges(res.Region, billed...)
	hasBlock := slices.Contains(bp.ResourceTypes(), vendor.Machine.Type)
	seen.withoutInstances = hasBlock && len(seen.instances) == 0
	unsized := !hasBlock && slices.Contains(unknown, bp.Manifest.InstanceTypeInput)
	seen.untold.Unmeasured = seen.untold.Unmeasured || !whole || unsized
	return seen, nil
}

// keep leaves the charges of the objects that have actual ones.
func (s *sight) keep(actual []resource.Charge) {
	exists := addressesOf(actual)
	s.charges = slices.DeleteFunc(s.charges, func(charge resource.Charge) bool { return !exists[charge.Address] })
}

func addressesOf(charges []resource.Charge) map[string]bool {
	addresses := map[string]bool{}
	for _, charge := range charges {
		addresses[charge.Address] = true
	}
	return addresses
}

// revise changes the actual charges only where the code asks for something else than it did. They know more than the
// code does: what the provider has filled in, and whether an instance has an address.
func revise(actual, before, after []resource.Charge) (revised []resource.Charge) {
	was, will := byItem(before), byItem(after)
	had, stays := addressesOf(before), addressesOf(after)
	changes := func(charge resource.Charge) bool { return !slices.Equal(was[itemOf(charge)], will[itemOf(charge)]) }
	passed := map[[2]string]int{}
	for _, charge := range actual {
		item := itemOf(charge)
		passed[item]++
		// An object may have more of a kind than its code names, such as the further disks of an adopted instance.
		replaced := changes(charge) && passed[item] <= len(was[item])
		goes := had[charge.Address] && !stays[charge.Address]
		if !replaced && !goes {
			revised = append(revised, charge)
		}
	}
	for _, charge := range after {
		if changes(charge) {
			revised = append(revised, charge)
		}
	}
	return revised
}

// itemOf names the object and the kind of thing that a charge is for, whatever its size.
func itemOf(charge resource.Charge) [2]string {
	kind, _, _ := strings.Cut(charge.Item, ":")
	if charge.IsMachine() {
		kind = "machine"
	}
	return [2]string{charge.Address, kind}
}

func byItem(charges []resource.Charge) map[[2]string][]resource.Charge {
	items := map[[2]string][]resource.Charge{}
	for _, charge := range charges {
		items[itemOf(charge)] = append(items[itemOf(charge)], charge)
	}
	return items
}
