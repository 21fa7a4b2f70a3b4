package request

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/store"
)

// draft returns the resource as an order would leave it, or the reason to refuse the order. current is nil if the name
// is free. It stores nothing.
func (s *Desk) draft(ctx context.Context, tx *store.Tx, caller resource.Caller, current *resource.Resource, order Order) (*resource.Resource, error) {
	if order.ResourceID != "" && (current == nil || current.ID != order.ResourceID) {
		return nil, resource.Errorf(resource.CodeConflict, "That %s no longer exists.", order.Name).WithHint("Apply the name afresh.")
	}
	if order.Afresh && current != nil {
		return nil, resource.Errorf(resource.CodeConflict, "Another %s has been made since.", order.Name)
	}
	var wanted, held *resource.Resource
	order, err := s.promote(ctx, tx.Queries, caller, current, order)
	if err != nil {
		return nil, err
	}
	if order.Action == resource.Adopt {
		if err := access.RequireAdmin(caller); err != nil {
			return nil, err
		}
		if order.Blueprint, err = adoptionBlueprint(current, order.Request); err != nil {
			return nil, err
		}
	}
	switch {
	case current == nil && order.Action == resource.Destroy:
		return abandoned(ctx, tx.Queries, caller, order.Name)
	case current == nil:
		wanted, err = s.draftNew(ctx, tx, caller, order)
	default:
		if wanted, err = s.draftExisting(ctx, tx, caller, current, order); err == nil {
			held, err = s.Ledger.At(ctx, tx.Queries, current, current.Revision)
		}
	}
	if err == nil {
		err = refuseUnseen(ctx, tx.Queries, current, order)
	}
	if err == nil && order.Action == resource.Start {
		running := *wanted
		running.Halted = false
		err = s.Judge.CheckQuota(ctx, tx, current, &running)
	}
	if err == nil && order.Forced() {
		err = s.admitForce(ctx, tx.Queries, wanted)
	}
	if err != nil || !order.Action.CarriesSpec() {
		return wanted, err
	}

	if err := s.revise(ctx, tx, caller, current, wanted, order); err != nil {
		return nil, err
	}
	at := resource.Now()
	if err := wanted.Arrange(resource.Settings{TTL: order.TTL, Schedule: order.Schedule}, at); err != nil {
		return nil, err
	}
	if current != nil && current.Owner != wanted.Owner {
		if err := s.checkTransfer(caller, current, wanted); err != nil {
			return nil, err
		}
	}
	if wanted.Applied && wanted.InstanceType != held.InstanceType && wanted.InstanceType != current.InstanceType && wanted.Ignores(wanted.Vendor().Machine.SizePath) {
		return nil, resource.Invalid(wanted.SizeField(), "The type of %s is ignored, so changing it would resize nothing.", wanted.Name).
			WithHint("Stop ignoring the drift of its type first.")
	}
	// What is adopted has been running without an expiry, and must not get one unasked.
	if longest := s.Policy.Limits(wanted.Scope()).MaxTTL; current == nil && order.Action == resource.Apply && order.TTL == "" && longest > 0 {
		wanted.ExpireAt(new(at.Add(longest)))
	}
	if err := s.Policy.Admit(held, wanted, at); err != nil {
		return nil, err
	}
	if err := s.Judge.CheckQuota(ctx, tx, held, wanted); err != nil {
		return wanted, err
	}
	return wanted, s.Judge.SecretFree(ctx, tx, wanted)
}

// abandoned returns the last bearer of a free name if its create was abandoned. Whoever cleans up after a create need
// not know how it ended.
func abandoned(ctx context.Context, q store.Queries, caller resource.Caller, name string) (*resource.Resource, error) {
	last, err := q.Resource(ctx, name)
	if err == nil && (last.Name != name || last.Applied || last.Error == nil) {
		err = store.ErrNotFound
	}
	if err != nil {
		return nil, store.Missing(err, "live resource", name)
	}
	return last, access.MayChange(caller, last)
}

func (s *Desk) draftNew(ctx context.Context, tx *store.Tx, caller resource.Caller, order Order) (*resource.Resource, error) {
	switch {
	case !order.Action.Creates():
		return nil, store.Missing(store.ErrNotFound, "live resource", order.Name)
	case order.Owner == "":
		return nil, resource.Invalid("owner", "A new resource needs an owner.")
	}
	if !caller.Owns(order.Owner) {
		return nil, resource.Errorf(resource.CodeForbidden, "Only %s or an administrator may do this.", order.Owner)
	}
	scope := resource.Scope{Owner: order.Owner, Environment: order.Environment}
	if err := cmp.Or(s.Policy.AdmitScope(scope), access.MayReach(caller, order.Environment)); err != nil {
		return nil, err
	}
	if order.Region == "" {
		return nil, resource.Invalid("region", "A new resource needs a region.")
	}
	id := uuid.NewString()
	name, digest, err := s.firstBlueprint(ctx, tx, order, id)
	if err != nil {
		return nil, err
	}
	vendor, err := s.vendorFor(ctx, tx.Queries, scope, order, digest)
	if err != nil {
		return nil, err
	}
	account, err := s.Policy.Account(scope, vendor)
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
		Repo:  resource.Repo{Owner: s.Config.Forge.Organization, Name: order.Name},

		CreatedBy: caller.User, CreatedAt: created, UpdatedAt: created,
	}, nil
}

// vendorFor returns the cloud of a new resource. Its blueprint decides, and its region must agree.
func (s *Desk) vendorFor(ctx context.Context, q store.Queries, scope resource.Scope, order Order, digest string) (*resource.Vendor, error) {
	bp, err := s.Catalog.BlueprintAt(ctx, q, digest)
	if err != nil {
		return nil, err
	}
	subject, vendor, there := bp.Name, bp.Vendor(), s.Policy.CloudWith(order.Region)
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
	switch regions := vendor.Among(s.Policy.Regions(scope)); {
	case order.Action == resource.Adopt && order.Adoption() == nil:
		return nil, refusal.WithHint("Give the object's Terraform type too, such as %s.", there.Machine.Type)
	case len(regions) > 0:
		return nil, refusal.WithHint("Did you mean %q?", resource.Nearest(order.Region[:min(len(order.Region), 40)], regions))
	}
	return nil, refusal.WithHint("%s may use no region there. Ask an administrator to allow one.", scope.Owner)
}

// firstBlueprint returns the blueprint of a new resource. One that is yet to be generated has a stand-in's digest.
func (s *Desk) firstBlueprint(ctx context.Context, tx *store.Tx, order Order, id string) (name, digest string, _ error) {
	if order.promotion != nil {
		return order.Blueprint, order.promotion.source.BlueprintDigest, nil
	}
	if order.Type != "" {
		bp, err := blueprint.Generated(resource.GeneratedPrefix+"object", order.Type, nil)
		if err != nil {
			return "", "", err
		}
		return resource.GeneratedBlueprint(order.Name, id), bp.Digest, tx.KeepBlueprint(ctx, bp.Digest, bp.Name, bp.Archive())
	}
	bp, err := s.Catalog.Offered(ctx, tx.Queries, cmp.Or(order.Blueprint, resource.DefaultBlueprint))
	if err != nil {
		return "", "", err
	} else if bp.Manifest.Unlisted && order.Action != resource.Adopt {
		return "", "", resource.Invalid("blueprint", "The blueprint %s is unlisted, so it makes no new resources.", bp.Name)
	}
	return bp.Name, bp.Digest, nil
}

func (s *Desk) draftExisting(ctx context.Context, tx *store.Tx, caller resource.Caller, current *resource.Resource, order Order) (*resource.Resource, error) {
	if order.Action.Retires() {
		if err := tx.LockReferences(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.Allows(ctx, tx.Queries, caller, current, order.Action); err != nil {
		return nil, err
	}
	for _, fixed := range [][3]string{
		{"region", order.Region, current.Region}, {"blueprint", order.Blueprint, current.Blueprint}, {"environment", order.Environment, current.Environment},
	} {
		if field, asked, actual := fixed[0], fixed[1], fixed[2]; asked != "" && asked != actual {
			return nil, resource.Invalid(field, "%s has the %s %s, not %.80q, and that never changes.", current.Name, field, cmp.Or(actual, "(none)"), asked).
				WithHint("For a new resource, choose another name. To change this one, keep to its own %s.", field)
		}
	}
	if order.base != nil && order.Action.CarriesSpec() {
		return new(*order.base), nil
	}
	if order.Retries == nil {
		return new(*current), nil
	}
	if err := notOvertaken(ctx, tx.Queries, current, order.Retries); err != nil || !order.Action.CarriesSpec() {
		return new(*current), err
	}
	return s.Ledger.At(ctx, tx.Queries, current, order.Retries.Revision)
}

// Allows says why the caller cannot ask an action of an existing resource now, or returns nil.
func (s *Desk) Allows(ctx context.Context, q store.Queries, caller resource.Caller, res *resource.Resource, action resource.Action) error {
	if err := access.MayChange(caller, res); err != nil {
		return err
	}
	if err := res.Allows(action); err != nil {
		return err
	}
	if !res.Applied && action.Converges() {
		return refuseUnadopted(ctx, q, res)
	}
	if !action.Retires() {
		return nil
	}
	users, err := q.Dependents(ctx, res.Name)
	if len(users) > 0 {
		return inUse(res, users)
	}
	return err
}

// Denials returns, by operation, why the caller cannot do it to the resource now.
func (s *Desk) Denials(ctx context.Context, caller resource.Caller, res *resource.Resource) (map[string]string, error) {
	refusals := map[string]error{"settings": maySettle(caller, res)}
	if len(res.UsedBy) > 0 {
		refusals["cut"] = access.RequireAdmin(caller)
	}
	for _, action := range slices.DeleteFunc(slices.Clone(resource.Actions), func(a resource.Action) bool {
		return a == resource.Adopt || a == resource.PlanOnly
	}) {
		refusals[string(action)] = s.Allows(ctx, s.Store.Queries, caller, res, action)
	}
	return Reasons(refusals)
}

// Reasons turns refusals into text. Any other error is returned.
func Reasons(refusals map[string]error) (map[string]string, error) {
	denied := map[string]string{}
	for operation, err := range refusals {
		if err != nil && resource.CodeOf(err) == "" {
			return nil, err
		} else if err != nil {
			denied[operation] = err.Error()
		}
	}
	return denied, nil
}
