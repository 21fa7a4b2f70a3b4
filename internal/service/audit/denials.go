package audit

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

const (
	maxAlikeDenials = 20   // Limit: recorded denials in an hour, of one caller's same action on one resource.
	maxDenials      = 1000 // Limit: recorded denials in an hour, of one caller.

	floodAction = "denied.flood"
	patience    = 5 * time.Second
)

var (
	denials = promauto.NewCounter(prometheus.CounterOpts{
		Name: "rigger_denials_total", Help: "Requests that this process has denied on arrival.",
	})
	unrecorded = promauto.NewCounter(prometheus.CounterOpts{
		Name: "rigger_unrecorded_denials_total", Help: "Those that the audit record lacks, for a flood or a database's fault.",
	})
)

// Attempt is what a caller has asked for, as far as that is known.
type Attempt struct {
	Caller resource.Caller
	// Action is a request's, or else the name of an operation of the API.
	Action   string
	Resource string
	Run      *resource.Run
	BatchID  string
	// Scopes are the resource's, now and as it is wanted.
	Scopes     []resource.Scope
	HasSecrets bool
}

// Concerns adds what some forms of the resource say. Any may be nil.
func (a *Attempt) Concerns(forms ...*resource.Resource) {
	for _, res := range forms {
		if res != nil {
			a.Resource = res.Name
			a.Scopes = append(a.Scopes, res.Scope())
			a.HasSecrets = a.HasSecrets || res.HasSecrets || len(res.SensitiveInputs) > 0
		}
	}
}

type forecastKey struct{}

// Forecast marks work that only asks what would happen. Nothing is denied in it.
func Forecast(ctx context.Context) context.Context {
	return context.WithValue(ctx, forecastKey{}, true)
}

// Unheard returns the denial that err is, unless it is a forecast's or has been recorded.
func Unheard(ctx context.Context, err error) *resource.Error {
	denial, _ := errors.AsType[*resource.Error](err)
	if !denial.Denies() || denial.Recorded || ctx.Value(forecastKey{}) != nil {
		return nil
	}
	return denial
}

// Denied records err if it is a denial, once, however many layers it passes on its way out.
func (s *Recorder) Denied(ctx context.Context, attempt Attempt, err error) {
	denial := Unheard(ctx, err)
	if denial != nil {
		denial.Recorded = true
		s.record(ctx, attempt, *denial)
	}
}

// DeniedIn is Denied within a transaction. It waits for that to end, since a denial most often rolls it back.
func (s *Recorder) DeniedIn(ctx context.Context, tx *store.Tx, attempt Attempt, err error) {
	denial := Unheard(ctx, err)
	if denial != nil {
		denial.Recorded = true
		said := *denial
		tx.Afterwards(func() { s.record(ctx, attempt, said) })
	}
}

// record goes on if the caller hangs up. The denial stands even if it fails.
func (s *Recorder) record(ctx context.Context, attempt Attempt, denial resource.Error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	entry, data := s.word(attempt, &denial)
	var flooded bool
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		recent, err := tx.RecentDenials(ctx, attempt.Caller.User, entry, floodAction)
		if err != nil {
			return err
		}
		flooded = recent.All >= maxDenials || recent.Alike >= maxAlikeDenials
		switch {
		case flooded && recent.Floods > 0:
			return nil
		case flooded:
			data.Action, data.Reason = "flood", "This caller has been denied so often that not every denial is recorded."
			entry.Action, entry.Detail = floodAction, data.Reason
		}
		if err := tx.Audit(ctx, attempt.Caller, entry); err != nil {
			return err
		}
		return tx.Emit(ctx, resource.EventDenied, data)
	})
	denials.Inc()
	if flooded || err != nil {
		unrecorded.Inc()
	}
}

func (s *Recorder) word(attempt Attempt, denial *resource.Error) (resource.AuditEntry, resource.EventData) {
	entry := resource.AuditEntry{Resource: attempt.Resource}
	data := resource.EventData{Resource: attempt.Resource, BatchID: attempt.BatchID}
	if len(attempt.Scopes) > 0 {
		entry.Owner = attempt.Scopes[0].Owner
		data.Owner, data.Environment = entry.Owner, attempt.Scopes[0].Environment
	}
	if attempt.Run != nil {
		entry, data = entry.About(attempt.Run), s.describe(attempt.Run)
	}
	open := s.isOpen(attempt, denial)
	entry.Action, entry.Detail = "denied."+attempt.Action, grounds(denial, open)
	entry.Outcome, entry.Code = resource.OutcomeDenied, denial.Code
	entry.GuardrailsVersion = s.Policy.Version()
	if attempt.BatchID != "" {
		entry.Detail = "batch " + attempt.BatchID + ": " + entry.Detail
	}
	data.Action, data.Actor, data.Via = attempt.Action, attempt.Caller.User, attempt.Caller.Via
	data.Code, data.Reason, data.GuardrailsVersion = denial.Code, "", entry.GuardrailsVersion
	if open {
		data.Reason = denial.Message
	}
	return entry, data
}

// isOpen reports whether anybody may read a denial's message. Of no known resource, only a lack of right is.
func (s *Recorder) isOpen(attempt Attempt, denial *resource.Error) bool {
	if attempt.Run != nil {
		return s.Privacy.MayReadLog(anybody, attempt.Run) == nil
	}
	for _, scope := range attempt.Scopes {
		if !s.Policy.MayRead(anybody, scope) {
			return false
		}
	}
	return !attempt.HasSecrets && (len(attempt.Scopes) > 0 || denial.Code == resource.CodeForbidden)
}
