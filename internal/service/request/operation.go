package request

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// Operation returns what the draft replaces or invokes. It has no name if the request gave the addresses.
func (d Draft) Operation() resource.Operation { return d.Order.operation }

// findOperation spells out what the order replaces or invokes, under the version of the blueprint that it will run.
func (d *drafter) findOperation(ctx context.Context) error {
	order, current := &d.Order, d.Current
	if !order.Operates() {
		return nil
	}
	field := "replace"
	if order.Operation != "" {
		field = "operation"
	}
	if current == nil || !current.Exists() {
		return resource.Invalid(field, "Nothing of %s exists yet, so %s has nothing to work on.", order.Name, field).
			WithHint("Check the name, or create it first.")
	}
	bp, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, d.Wanted.BlueprintDigest)
	if err != nil {
		return err
	}
	for _, address := range order.Replace {
		if err := bp.CheckReplace(address); err != nil {
			return err
		}
	}
	order.operation = resource.Operation{Replace: order.Replace}
	if order.Operation == "" {
		return nil
	}
	order.operation, err = bp.Operation(order.Operation)
	if err != nil || order.operation.Invoke == "" {
		return err
	}
	// Terraform plans an action by itself, so it would record the change as made without making it.
	if !current.Equal(d.Wanted.Spec) || order.Upgrade || order.Rollback {
		return resource.Invalid(field, "The operation %s invokes an action, so its run can change nothing else.",
			order.Operation).
			WithHint("Apply the change first, and then ask for the operation alone.")
	}
	return current.AllowsInvoking()
}

// noteInvoking makes narrow the order of an operation that invokes an action. Its run leaves every object as it is, so
// it must not take the references' new values.
func (d *drafter) noteInvoking(ctx context.Context) error {
	if d.Order.Operation == "" {
		return nil
	}
	bp, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, d.Wanted.BlueprintDigest)
	if err != nil {
		return err
	}
	operation, _ := bp.Operation(d.Order.Operation) // An upgrade may yet bring it.
	d.Order.Narrow = operation.Invoke != ""
	return nil
}
