package remote

import (
	"context"
	"time"

	"github.com/rigger/rigger/internal/adoption"
	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/internal/work/call"
)

// Welcome is a call of worker.Control.
func (c *Client) Welcome(ctx context.Context, self work.Worker) (work.Welcome, error) {
	return ask[work.Welcome](ctx, c, "Welcome", self)
}

// Report is a call of worker.Control.
func (c *Client) Report(ctx context.Context, self work.Worker) error {
	return c.tell(ctx, "Report", self)
}

// Seek is a call of worker.Control.
func (c *Client) Seek(ctx context.Context, self work.Worker, kind work.Kind, limit time.Duration) (bool, error) {
	return ask[bool](ctx, c, "Seek", self, kind, limit)
}

// TakeErrand is a call of worker.Control.
func (c *Client) TakeErrand(ctx context.Context, self work.Worker) (*work.Errand, error) {
	return ask[*work.Errand](ctx, c, "TakeErrand", self)
}

// AnswerErrand is a call of worker.Control.
func (c *Client) AnswerErrand(ctx context.Context, id string, reply call.Reply) error {
	return c.tell(ctx, "AnswerErrand", id, reply)
}

// Claim is a call of worker.Control.
func (c *Client) Claim(ctx context.Context, self work.Worker) (*work.Claim, error) {
	return ask[*work.Claim](ctx, c, "Claim", self)
}

// Renew is a call of worker.Control.
func (c *Client) Renew(ctx context.Context, lease work.Lease) (work.Standing, error) {
	return ask[work.Standing](ctx, c, "Renew", lease)
}

// Await is a call of worker.Control.
func (c *Client) Await(ctx context.Context, lease work.Lease, known work.Standing, limit time.Duration) error {
	return c.tell(ctx, "Await", lease, known, limit)
}

// Revision is a call of worker.Control.
func (c *Client) Revision(ctx context.Context, lease work.Lease, number int) (work.Revision, error) {
	return ask[work.Revision](ctx, c, "Revision", lease, number)
}

// Finish is a call of worker.Control.
func (c *Client) Finish(ctx context.Context, lease work.Lease, outcome work.Outcome) error {
	return c.tell(ctx, "Finish", lease, outcome)
}

// Enter is a call of worker.Control.
func (c *Client) Enter(ctx context.Context, lease work.Lease, step string) error {
	return c.tell(ctx, "Enter", lease, step)
}

// Append is a call of worker.Control.
func (c *Client) Append(ctx context.Context, lease work.Lease, lines []resource.LogLine) error {
	return c.tell(ctx, "Append", lease, lines)
}

// State is a call of worker.Control.
func (c *Client) State(ctx context.Context, lease work.Lease) (work.State, error) {
	return ask[work.State](ctx, c, "State", lease)
}

// Readdress is a call of worker.Control.
func (c *Client) Readdress(ctx context.Context, lease work.Lease, crossing work.Crossing) (work.Readdressing, error) {
	return ask[work.Readdressing](ctx, c, "Readdress", lease, crossing)
}

// SaveState is a call of worker.Control.
func (c *Client) SaveState(ctx context.Context, lease work.Lease, state work.State) error {
	return c.tell(ctx, "SaveState", lease, state)
}

// KeepAside is a call of worker.Control.
func (c *Client) KeepAside(ctx context.Context, lease work.Lease, resourceID string, state work.State) error {
	return c.tell(ctx, "KeepAside", lease, resourceID, state)
}

// Past is a call of worker.Control.
func (c *Client) Past(ctx context.Context, lease work.Lease) (work.Past, error) {
	return ask[work.Past](ctx, c, "Past", lease)
}

// Creates is a call of worker.Control.
func (c *Client) Creates(ctx context.Context, lease work.Lease) ([]work.Create, error) {
	return ask[[]work.Create](ctx, c, "Creates", lease)
}

// Intend is a call of worker.Control.
func (c *Client) Intend(ctx context.Context, lease work.Lease, create work.Create) error {
	return c.tell(ctx, "Intend", lease, create)
}

// Complete is a call of worker.Control.
func (c *Client) Complete(ctx context.Context, lease work.Lease, create work.Create) error {
	return c.tell(ctx, "Complete", lease, create)
}

// Settle is a call of worker.Control.
func (c *Client) Settle(ctx context.Context, lease work.Lease, settlement work.Settlement) error {
	return c.tell(ctx, "Settle", lease, settlement)
}

// Advance is a call of worker.Control.
func (c *Client) Advance(ctx context.Context, lease work.Lease, progress resource.Progress) error {
	return c.tell(ctx, "Advance", lease, progress)
}

// Owe is a call of worker.Control.
func (c *Client) Owe(ctx context.Context, lease work.Lease, instances []resource.Stance) error {
	return c.tell(ctx, "Owe", lease, instances)
}

// Judge is a call of worker.Control.
func (c *Client) Judge(ctx context.Context, lease work.Lease, proposal work.Proposal) (work.Verdict, error) {
	return ask[work.Verdict](ctx, c, "Judge", lease, proposal)
}

// Consent is a call of worker.Control.
func (c *Client) Consent(ctx context.Context, lease work.Lease, uses []resource.Use) (*resource.Approval, error) {
	return ask[*resource.Approval](ctx, c, "Consent", lease, uses)
}

// BeginApply is a call of worker.Control.
func (c *Client) BeginApply(ctx context.Context, lease work.Lease, judged work.Proposal, unsettles bool) error {
	return c.tell(ctx, "BeginApply", lease, judged, unsettles)
}

// Whose is a call of worker.Control.
func (c *Client) Whose(ctx context.Context, lease work.Lease, question work.Question) (work.Answer, error) {
	return ask[work.Answer](ctx, c, "Whose", lease, question)
}

// Reserve is a call of worker.Control.
func (c *Client) Reserve(ctx context.Context, lease work.Lease, keys []string) ([]string, error) {
	return ask[[]string](ctx, c, "Reserve", lease, keys)
}

// Unreserve is a call of worker.Control.
func (c *Client) Unreserve(ctx context.Context, lease work.Lease, key string) error {
	return c.tell(ctx, "Unreserve", lease, key)
}

// CheckDelivery is a call of worker.Control.
func (c *Client) CheckDelivery(ctx context.Context, lease work.Lease, imminent bool) error {
	return c.tell(ctx, "CheckDelivery", lease, imminent)
}

// Deliver is a call of worker.Control.
func (c *Client) Deliver(ctx context.Context, lease work.Lease, outputs map[string]any) (work.Delivery, error) {
	return ask[work.Delivery](ctx, c, "Deliver", lease, outputs)
}

// Redeliver is a call of worker.Control.
func (c *Client) Redeliver(ctx context.Context, lease work.Lease, outputs map[string]any) error {
	return c.tell(ctx, "Redeliver", lease, outputs)
}

// Export is a call of worker.Control.
func (c *Client) Export(ctx context.Context, lease work.Lease) (*resource.Export, error) {
	return ask[*resource.Export](ctx, c, "Export", lease)
}

// Derive is a call of worker.Control.
func (c *Client) Derive(ctx context.Context, lease work.Lease, derived work.Derived) (*resource.Resource, error) {
	return ask[*resource.Resource](ctx, c, "Derive", lease, derived)
}

// Protect is a call of worker.Control.
func (c *Client) Protect(ctx context.Context, lease work.Lease) error {
	return c.tell(ctx, "Protect", lease)
}

// Take is a call of worker.Control.
func (c *Client) Take(ctx context.Context, lease work.Lease, addresses map[string]string) error {
	return c.tell(ctx, "Take", lease, addresses)
}

// Unpinned is a call of worker.Control.
func (c *Client) Unpinned(ctx context.Context) ([]work.Unpinned, error) {
	return ask[[]work.Unpinned](ctx, c, "Unpinned")
}

// Pin is a call of worker.Control.
func (c *Client) Pin(ctx context.Context, group work.Unpinned, providers resource.Providers) error {
	return c.tell(ctx, "Pin", group, providers)
}

// ReportMirror is a call of worker.Control.
func (c *Client) ReportMirror(ctx context.Context, name string, mirror pins.Mirror) error {
	return c.tell(ctx, "ReportMirror", name, mirror)
}

// Mirrors is a call of worker.Control.
func (c *Client) Mirrors(ctx context.Context, except string) (pins.Mirror, error) {
	return ask[pins.Mirror](ctx, c, "Mirrors", except)
}

// FormerState is a call of worker.Control.
func (c *Client) FormerState(ctx context.Context, lease work.Lease, move resource.ProviderChange) ([]byte, error) {
	return ask[[]byte](ctx, c, "FormerState", lease, move)
}

// Blueprint is a call of worker.Control.
func (c *Client) Blueprint(ctx context.Context, digest string) (work.Blueprint, error) {
	return ask[work.Blueprint](ctx, c, "Blueprint", digest)
}

// Holders is a call of worker.Control.
func (c *Client) Holders(ctx context.Context, tagIDs, keys []string) (adoption.Holders, error) {
	return ask[adoption.Holders](ctx, c, "Holders", tagIDs, keys)
}
