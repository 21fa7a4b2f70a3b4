package request

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/audit"
	"github.com/rigger/rigger/internal/store"
)

// Draft is an order that has been worked out against its resource, with nothing stored yet.
type Draft struct {
	// Order has its declaration or its promotion spelt out.
	Order Order
	// Current is the resource that bears the name, or nil if that is free. Wanted is what the order would leave.
	Current, Wanted *resource.Resource
	Warnings        []*resource.Error
	// Moves are those of the providers, in an upgrade or a rollback.
	Moves []resource.ProviderChange
	// ByPullRequest says that the order changes inputs which only a merge may.
	ByPullRequest bool
	// Reviews are those that are sure to be due. Open says that a rule may yet object to the plan. Only Try sets them.
	Reviews []resource.Signoff
	Open    bool
	// Deferred names the inputs that refer to outputs which are yet to come.
	Deferred []string
	// Members are those that a stack is to have, and Parts what is asked of each. Parts is set once it has been tried.
	Members []blueprint.Member
	Parts   []Part
}

// drafter makes one draft, in a transaction that has locked the name.
type drafter struct {
	*Desk
	Draft
	tx     *store.Tx
	caller resource.Caller
	// held is Current as it was asked for, whatever type and cost exist.
	held *resource.Resource
	// renamed is Current with its inputs named as those of Wanted are.
	renamed *resource.Resource
	// reserved is the record with which the order's batch holds the name. The name counts as free.
	reserved *resource.Resource
	// declared is set if the order came as a declaration.
	declared bool
	// brought is the state that an adoption comes with, if any.
	brought broughtState
}

// draft works an order out, or returns the reason to refuse it. Every way in comes through here.
func (s *Desk) draft(
	ctx context.Context, tx *store.Tx, caller resource.Caller, current *resource.Resource, order Order,
) (_ *drafter, err error) {
	d := &drafter{Desk: s, Draft: Draft{Order: order, Current: current}, tx: tx, caller: caller}
	defer func() { d.witness(ctx, err) }()
	if current != nil && current.ReservedBy != "" && current.ReservedBy == order.Place.BatchID {
		d.reserved, d.Current = current, nil
	}
	if current == nil && order.Action == resource.Destroy && order.ResourceID == "" {
		return d, d.findAbandoned(ctx)
	}
	steps := []func(context.Context) error{
		d.guardMember, d.lockMembers, d.spellOut, d.begin, d.join, d.guardStack, d.refuseUnseen,
	}
	switch {
	case order.Action.CarriesSpec():
		steps = append(steps, d.noteInvoking, d.revise, d.giveTags, d.expand, d.findOperation, d.admit, d.warn,
			d.foreseeMoves)
	case order.Action == resource.Start:
		steps = append(steps, d.admitStart)
	case order.Forced():
		steps = append(steps, d.admitForce)
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	d.ByPullRequest = s.needsPullRequest(d.comparable(), d.Wanted, d.Order)
	return d, nil
}

// witness has a denial recorded. Rigger's own plan, as of an open pull request, is only a forecast.
func (d *drafter) witness(ctx context.Context, err error) {
	if err == nil || d.caller.User == resource.System && d.Order.Action == resource.PlanOnly {
		return
	}
	attempt := audit.Attempt{Caller: d.caller, Action: string(d.Order.Action), Resource: d.Order.Name}
	attempt.Concerns(d.Current, d.Wanted)
	if d.Order.Owner != "" {
		attempt.Scopes = append(attempt.Scopes, resource.Scope{Owner: d.Order.Owner, Environment: d.Order.Environment})
	}
	d.Ledger.Audit.DeniedIn(ctx, d.tx, attempt, err)
}

// spellOut turns a declaration, a promotion or an adoption into the plain order that it stands for.
func (d *drafter) spellOut(ctx context.Context) (err error) {
	d.declared = d.Order.Declared != nil
	if d.declared {
		base, err := d.declaredOver(ctx)
		if err != nil {
			return err
		}
		d.Order = declared(d.Order, base, d.Policy)
		if err := d.keepOwn(ctx, base); err != nil {
			return err
		}
	}
	d.Order.base, err = d.beforeOwnPreview(ctx)
	if err != nil {
		return err
	}
	d.Order, err = d.promote(ctx, d.tx.Queries, d.caller, cmp.Or(d.Order.base, d.Current), d.Order)
	if err != nil {
		return err
	}
	order, current := d.Order, d.Current
	switch {
	case order.ResourceID != "" && (current == nil || current.ID != order.ResourceID):
		return resource.Errorf(resource.CodeConflict, "That %s no longer exists.", order.Name).
			WithHint("Apply the name afresh.")
	case order.Afresh && current != nil:
		return resource.Errorf(resource.CodeConflict, "Another %s has been made since.", order.Name)
	case order.Action != resource.Adopt:
		return nil
	}
	if err := access.RequireAdmin(d.caller); err != nil {
		return err
	}
	d.Order.Blueprint, err = adoptionBlueprint(current, order.Request)
	return err
}

// begin checks that the caller may ask this, and makes Wanted what the order is to be laid over.
func (d *drafter) begin(ctx context.Context) (err error) {
	if d.Current == nil {
		d.Wanted, err = d.newResource(ctx)
		return err
	}
	d.Wanted, err = d.existingResource(ctx)
	if err != nil {
		return err
	}
	d.held, err = d.Ledger.At(ctx, d.tx.Queries, d.Current, d.Current.Revision)
	return err
}

// admit sets the expiry and the schedule, and holds the revised resource against the guardrails and the quotas. The
// gate does so again once there is a plan.
func (d *drafter) admit(ctx context.Context) error {
	order, current, wanted, now := d.Order, d.Current, d.Wanted, resource.Now()
	if err := wanted.Arrange(resource.Settings{TTL: order.TTL, Schedule: order.Schedule}, now); err != nil {
		return err
	}
	if current != nil && current.Owner != wanted.Owner {
		if err := d.checkTransfer(); err != nil {
			return err
		}
	}
	resized := wanted.Applied && wanted.InstanceType != d.held.InstanceType && wanted.InstanceType != current.InstanceType
	if resized && wanted.Ignores(wanted.Vendor().Machine.SizePath) {
		return resource.Invalid(wanted.SizeField(), "The type of %s is ignored, so changing it would resize nothing.",
			wanted.Name).
			WithHint("Stop ignoring the drift of its type first.")
	}
	// What is adopted has been running without an expiry, and must not get one unasked. A member ends with its stack.
	longest := d.Policy.Limits(wanted.Scope()).MaxTTL
	if current == nil && order.Action == resource.Apply && order.TTL == "" && longest > 0 && !wanted.IsMember() {
		wanted.ExpireAt(new(now.Add(longest)))
	}
	if err := d.Policy.Admit(d.held, wanted, now); err != nil {
		return err
	}
	if err := d.Judge.CheckQuota(ctx, d.tx, d.held, wanted); err != nil {
		return err
	}
	return d.Judge.SecretFree(ctx, d.tx, wanted)
}

func (d *drafter) admitStart(ctx context.Context) error {
	running := *d.Wanted
	running.Halted = false
	return d.Judge.CheckQuota(ctx, d.tx, d.Current, &running)
}

// admitForce refuses a forced destroy, unless its requester could have set the input that the force stands for.
func (d *drafter) admitForce(ctx context.Context) error {
	forced, err := d.Judge.WithForce(ctx, d.tx.Queries, d.Wanted)
	if err != nil {
		return err
	}
	if d.needsPullRequest(d.Wanted, forced, Order{Request: resource.Request{Action: resource.Apply}}) {
		return reviewRequired(d.Wanted).At("force").
			WithHint("Change the input force_destroy first, and destroy once that is merged.")
	}
	return d.Judge.AdmitInputs(ctx, d.tx.Queries, d.Wanted, forced)
}

// checkTransfer lets an owner hand a resource over as it is. Changing it on the way would borrow the new owner's
// guardrails, which only that owner may do.
func (d *drafter) checkTransfer() error {
	current, wanted := d.Current, d.Wanted
	changed := len(resource.ChangedInputs(current.Spec, wanted.Spec)) > 0 ||
		!slices.Equal(current.SharedWith, wanted.SharedWith) ||
		wanted.Deliver != nil && !resource.SameJSON(current.Deliver, wanted.Deliver)
	if !d.actor().Owns(wanted.Owner) && (!current.Applied || changed) {
		return resource.Errorf(resource.CodeForbidden,
			"You are not in %s, so you can only hand it a created resource as it is.", wanted.Owner).
			WithHint("Transfer it, and change nothing else meanwhile.")
	}
	// A new expiry may show at once, while the old owner still has the resource.
	kept := *current
	kept.ExpiresAt = wanted.ExpiresAt
	if err := d.Policy.Admit(current, &kept, resource.Now()); err != nil {
		return err
	}
	account, err := d.Policy.Account(wanted.Scope(), wanted.Vendor())
	if err == nil && account.ID != current.AccountID {
		return resource.Errorf(resource.CodeDenied, "%s uses %s, and %s is in %s.",
			wanted.Owner, wanted.Vendor().Account(account.ID), current.Name, current.AccountID).
			WithHint("A resource never changes its account.")
	}
	return err
}

// findAbandoned takes the last bearer of a free name if its create was abandoned. Whoever cleans up after a create
// need not know how it ended.
func (d *drafter) findAbandoned(ctx context.Context) error {
	last, err := d.tx.Resource(ctx, d.Order.Name)
	if err == nil && (last.Name != d.Order.Name || last.Applied || last.Error == nil) {
		err = store.ErrNotFound
	}
	if err != nil {
		return store.Missing(err, "live resource", d.Order.Name)
	}
	d.Wanted = last
	return access.MayChange(d.caller, last)
}

func (d *drafter) newResource(ctx context.Context) (*resource.Resource, error) {
	order := d.Order
	switch {
	case !order.Action.Creates():
		return nil, store.Missing(store.ErrNotFound, "live resource", order.Name)
	case order.Owner == "":
		return nil, resource.Invalid("owner", "A new resource needs an owner.")
	case !d.actor().Owns(order.Owner):
		return nil, resource.Errorf(resource.CodeForbidden, "Only %s or an administrator may do this.", order.Owner)
	}
	scope := resource.Scope{Owner: order.Owner, Environment: order.Environment}
	if err := cmp.Or(d.Policy.AdmitScope(scope), access.MayReach(d.actor(), order.Environment)); err != nil {
		return nil, err
	}
	if order.Region == "" {
		return nil, resource.Invalid("region", "A new resource needs a region.")
	}
	if err := d.refuseMembersName(ctx); err != nil {
		return nil, err
	}
	id := uuid.NewString()
	if d.reserved != nil {
		id = d.reserved.ID
	}
	name, digest, err := d.firstBlueprint(ctx, id)
	if err != nil {
		return nil, err
	}
	vendor, err := d.vendorFor(ctx, scope, digest)
	if err != nil {
		return nil, err
	}
	account, err := d.Policy.Account(scope, vendor)
	if err != nil {
		return nil, err
	}
	created := resource.Now()
	return &resource.Resource{
		ID: id, Name: order.Name, Environment: order.Environment, Blueprint: name,
		CloudKey: vendor.Key, Region: order.Region, AccountID: account.ID,
		Status: resource.Pending, Settled: resource.Pending, Outputs: map[string]any{},
		Spec:  resource.Spec{Owner: order.Owner, BlueprintDigest: digest, Tags: []string{}},
		Drift: resource.Drift{Status: resource.DriftUnknown},
		Repo:  resource.Repo{Owner: d.Config.Forge.Organization, Name: order.Name},

		CreatedBy: d.caller.User, CreatedAt: created, UpdatedAt: created,
	}, nil
}

// vendorFor returns the cloud of a new resource. Its blueprint decides, and its region must agree.
func (d *drafter) vendorFor(ctx context.Context, scope resource.Scope, digest string) (*resource.Vendor, error) {
	order := d.Order
	bp, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, digest)
	if err != nil {
		return nil, err
	}
	subject, vendor, there := bp.Name, bp.Vendor(), d.Policy.CloudWith(order.Region)
	switch {
	case order.Type != "":
		subject, vendor = order.Type, resource.VendorOfType(order.Type)
	case !bp.NeedsCloud():
		vendor = there
	}
	// A region of no cloud is for the guardrails to refuse, which name the nearest.
	if vendor == there || vendor.HasRegion(order.Region) {
		return vendor, nil
	}
	refusal := resource.Invalid("region", "%s is for %s, which has no region %.80q.", subject, vendor.Name, order.Region)
	switch regions := vendor.Among(d.Policy.Regions(scope)); {
	case order.Action == resource.Adopt && order.Adoption() == nil:
		return nil, refusal.WithHint("Give the object's Terraform type too, such as %s.", there.Machine.Type)
	case len(regions) > 0:
		return nil, refusal.WithHint("Did you mean %q?", resource.Nearest(order.Region[:min(len(order.Region), 40)], regions))
	}
	return nil, refusal.WithHint("%s may use no region there. Ask an administrator to allow one.", scope.Owner)
}

// firstBlueprint returns the blueprint of a new resource. One that is yet to be generated has a stand-in's digest.
func (d *drafter) firstBlueprint(ctx context.Context, id string) (name, digest string, _ error) {
	order := d.Order
	if order.Member != nil {
		bp, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, order.Member.Digest)
		if err != nil {
			return "", "", err
		}
		return bp.Name, bp.Digest, nil
	}
	if order.promotion != nil {
		return order.Blueprint, order.promotion.source.BlueprintDigest, nil
	}
	if order.Type != "" {
		bp, err := blueprint.Generated(resource.GeneratedPrefix+"object", order.Type, nil)
		if err != nil {
			return "", "", err
		}
		return resource.GeneratedBlueprint(order.Name, id), bp.Digest,
			d.tx.KeepBlueprint(ctx, bp.Digest, bp.Name, bp.Archive())
	}
	bp, err := d.Catalog.Offered(ctx, d.tx.Queries, cmp.Or(order.Blueprint, resource.DefaultBlueprint))
	if err != nil {
		return "", "", err
	} else if bp.Manifest.Unlisted && order.Action != resource.Adopt {
		return "", "", resource.Invalid("blueprint", "The blueprint %s is unlisted, so it makes no new resources.", bp.Name)
	}
	return bp.Name, bp.Digest, nil
}

func (d *drafter) existingResource(ctx context.Context) (*resource.Resource, error) {
	order, current := d.Order, d.Current
	if order.Action.Retires() {
		if err := d.tx.LockReferences(ctx); err != nil {
			return nil, err
		}
	}
	err := d.Allows(ctx, d.tx.Queries, d.actor(), current, order.Action)
	// A batch sees to it that the users go first.
	if err != nil && (!order.Place.Early || resource.CodeOf(err) != resource.CodeInUse) {
		return nil, err
	}
	for _, fixed := range []struct{ field, asked, actual string }{
		{"region", order.Region, current.Region},
		{"blueprint", order.Blueprint, current.Blueprint},
		{"environment", order.Environment, current.Environment},
	} {
		if fixed.asked != "" && fixed.asked != fixed.actual {
			return nil, resource.Invalid(fixed.field, "%s has the %s %s, not %.80q, and that never changes.",
				current.Name, fixed.field, cmp.Or(fixed.actual, "(none)"), fixed.asked).
				WithHint("For a new resource, choose another name. To change this one, keep to its own %s.", fixed.field)
		}
	}
	if order.base != nil && order.Action.CarriesSpec() {
		return new(*order.base), nil
	}
	if order.Retries == nil {
		return new(*current), nil
	}
	if err := notOvertaken(ctx, d.tx.Queries, current, order.Retries); err != nil || !order.Action.CarriesSpec() {
		return new(*current), err
	}
	return d.Ledger.At(ctx, d.tx.Queries, current, order.Retries.Revision)
}
