package request

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/propagation"

	"github.com/rigger/rigger/internal/resource"
)

// Order is a request with the settings that only Rigger's own code can give it.
type Order struct {
	resource.Request
	// Key makes the order idempotent for its caller.
	Key string
	// ResourceID, if set, refuses the order should the name have passed to another resource.
	ResourceID string
	// Retries starts from the whole Spec of that run's revision, where Request.Revision takes only its inputs.
	Retries     *resource.Run
	InPlaceOnly bool
	// Narrow leaves drift and references as they are.
	Narrow      bool
	PullRequest int
	// Reverts has the run wait for a confirmation if its plan goes beyond the drift that the resource lists.
	Reverts bool
	// Retag brings the required tags up to date, though the order is narrow.
	Retag bool
	// Afresh refuses the order unless the name is free.
	Afresh bool
	// Follows takes the references' present values, and leaves drift as it is.
	Follows bool
	// PromotedFrom marks a promotion, or the retry of one.
	PromotedFrom string
	// IfVersion, if set, refuses an upgrade unless this is the digest that it moves to.
	IfVersion string
	// Declared makes the request the whole of what is wanted.
	Declared *resource.Declaration
	// Member is set if a stack gives the order.
	Member *Membership
	// Place is given each time that its batch drafts it.
	Place Place `json:"-"`

	promotion *promotion
	// operation is what the order replaces or invokes. It has no name if the request gave the addresses.
	operation resource.Operation
	// base, if set, has the Spec that the order is laid over, in place of the resource's.
	base *resource.Resource
	// inheritedSecrets names the inputs that are secret in the resource which the order takes its inputs from.
	inheritedSecrets []string
	// renamings warn of the inputs that it gave by the names of another version.
	renamings []*resource.Error
}

// narrow reports whether the order's run must make only the change that is asked for. current may be nil.
func (o Order) narrow(current *resource.Resource) bool {
	staysWithOwner := current != nil && current.Exists() && cmp.Or(o.Owner, current.Owner) == current.Owner
	return o.Narrow || o.OnlyGuards() && staysWithOwner
}

// NewRun returns the run of an order. current is nil if the name is free.
func NewRun(
	ctx context.Context, caller resource.Caller, current, wanted *resource.Resource, order Order,
) *resource.Run {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	run := &resource.Run{
		ID: uuid.NewString(), ResourceID: wanted.ID, ResourceName: wanted.Name, Revision: wanted.Revision,
		Owner: wanted.Owner, Environment: wanted.Environment,
		HasSecrets: wanted.HasSecrets || len(wanted.SensitiveInputs) > 0,
		Action:     order.Action, Background: order.Action.ReadOnly(), Status: resource.RunQueued, Steps: []resource.Step{},
		Caller: &caller, Requester: caller.User, Via: caller.Via,
		CreatedAt: resource.Now(), Trace: carrier.Get("traceparent"),
		Options: resource.Options{
			Preview: order.Preview, AllowReplace: order.AllowReplace, Force: order.Force,
			InPlaceOnly: order.InPlaceOnly, Narrow: order.narrow(current) || order.Follows, Reverts: order.Reverts,
			CloudID: order.CloudID, Adoption: order.Adoption(), Retag: order.Retag,
			PullRequest: order.PullRequest, PromotedFrom: order.PromotedFrom,

			Operation: order.operation.Name, OperationTitle: order.operation.Title, Replace: order.operation.Replace,
			Invoke: order.operation.Invoke, DespiteProtection: order.operation.DespiteProtection,
		},
	}
	order.versionOptions(&run.Options)
	if current != nil && current.Owner != wanted.Owner {
		run.Options.From = current.Owner
	}
	defer run.Entitle(current, wanted) // Last, since it goes by the timing too.
	if order.Forced() {
		run.Asks = []string{"Delete all that it holds, for good."}
	}
	if run.Background || !order.Action.CarriesSpec() {
		return run
	}
	if current == nil && order.TTL == "" && wanted.ExpiresAt != nil {
		order.TTL = resource.FormatDuration(wanted.ExpiresAt.Sub(wanted.CreatedAt).Round(time.Second))
	}
	if order.TTL != "" || order.Schedule != nil {
		run.Timing = &resource.Timing{TTL: order.TTL, Schedule: order.Schedule}
	}
	if current != nil && current.Exists() {
		run.Asks = asks(current, wanted, order)
	} else if wanted.VaultPath() != "" {
		run.Asks = []string{deliveryAsk(wanted) + "."}
	}
	return run
}

// describe sums a request up for the audit record. It names inputs without their values, which the revision has.
func (d *drafter) describe(run *resource.Run) string {
	current, wanted := cmp.Or(d.Current, &resource.Resource{}), d.Wanted
	parts := append([]string{fmt.Sprintf("revision %d", wanted.Revision)}, run.Options.Operated()...)
	if current.Owner != wanted.Owner {
		parts = append(parts, "owner "+wanted.Owner)
	}
	changed := resource.ChangedInputs(current.Spec, wanted.Spec)
	if len(changed) > 0 {
		parts = append(parts, "inputs "+strings.Join(changed, ", "))
	}
	if current.SecretPath() != wanted.SecretPath() {
		parts = append(parts, "delivers to "+cmp.Or(wanted.SecretPath(), "nowhere"))
	}
	if wanted.Protected && !current.Protected {
		parts = append(parts, "protection set")
	} else if current.Protected && !wanted.Protected {
		parts = append(parts, "protection lifted")
	}
	if !slices.Equal(current.SharedWith, wanted.SharedWith) {
		parts = append(parts, "shared with "+cmp.Or(strings.Join(wanted.SharedWith, ", "), "nobody"))
	}
	if !maps.Equal(current.RequiredTags, wanted.RequiredTags) {
		parts = append(parts, "required tags "+cmp.Or(wanted.RequiredTags.String(), "removed"))
	}
	parts = append(parts, describeSettings(current, wanted)...)
	if d.Order.promotion != nil {
		source := d.Order.promotion.source
		parts = append(parts, fmt.Sprintf("promoted from revision %d of %s", source.Revision, source.Name))
	}
	if d.Order.Forced() {
		parts = append(parts, "forced")
	}
	return strings.Join(parts, "; ")
}
