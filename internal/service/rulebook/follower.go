package rulebook

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/store"
)

// maxLag is how far one process's file may be behind another's, as a mounted ConfigMap is.
const maxLag = 5 * time.Minute

var (
	versionInForce = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "rigger_guardrails_version", Help: "The version of the guardrails that this process goes by.",
	})
	fileRefused = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "rigger_guardrails_file_refused", Help: "Whether this API process has a file that it cannot follow.",
	})
)

// Follower stores the rulebook of an API process's file whenever that changes.
type Follower struct {
	*Keeper
	log  *slog.Logger
	host string

	// seen is the file as the last pass read it, and settled as it was last taken or refused.
	seen, settled string
	// digest is that of the file's last good rulebook, and version the one that it last agreed with.
	digest  string
	version int
	// problem is why the file is refused, and noted what the database was last told.
	problem, noted string
}

// Follow puts in force the rulebook that the process has started with.
func (k *Keeper) Follow(ctx context.Context, log *slog.Logger) (*Follower, error) {
	host, _ := os.Hostname() // It is only shown.
	f := &Follower{Keeper: k, log: log, host: host}
	return f, errors.Join(f.take(ctx, k.Config), k.Store.NoteGuardrailsProblem(ctx, host, ""))
}

// Pass looks at the file once. It acts only on one that two passes have found the same, since the first half of a file
// that is being written can be valid, and lack a rule.
func (f *Follower) Pass(ctx context.Context) error {
	inForce := f.Policy.Fixed()
	if inForce.Config().Rulebook().Digest() == f.digest {
		f.version = inForce.Version()
	}
	text := f.read()
	steady := text == f.seen
	f.seen = text
	if steady && text != f.settled {
		if err := f.consider(ctx, text); err != nil {
			return err
		}
	}
	if f.problem == "" && f.noted == "" {
		return nil
	}
	err := f.Store.NoteGuardrailsProblem(ctx, f.host, f.problem)
	if err == nil {
		f.noted = f.problem
	}
	return err
}

// read has a file that cannot be read differ from any that can.
func (f *Follower) read() string {
	text, err := os.ReadFile(f.Config.File())
	return fmt.Sprint(err, string(text))
}

func (f *Follower) consider(ctx context.Context, text string) error {
	next, refusal := config.Load(f.Config.File())
	if f.read() != text {
		return nil
	}
	if refusal == nil {
		refusal = errors.Join(next.CheckAPI(), next.Succeeds(f.Config))
	}
	if refusal != nil {
		return f.refuse(ctx, text, refusal)
	}
	if err := f.take(ctx, next); err != nil {
		return err
	}
	f.settled, f.problem = text, ""
	fileRefused.Set(0)
	if others := next.NeedsRestart(f.Config); len(others) > 0 {
		f.log.Warn("the file has changes that need a restart", "settings", others)
	}
	return nil
}

func (f *Follower) refuse(ctx context.Context, text string, refusal error) error {
	f.log.Error("the file is refused, and the guardrails stay as they are", "error", refusal)
	f.settled, f.problem = text, strings.ToValidUTF8(strings.ReplaceAll(refusal.Error(), "\x00", ""), "")
	fileRefused.Set(1)
	detail := fmt.Sprintf("the file on %s; version %d stays in force", f.host, f.Policy.Version())
	return f.Store.InTx(ctx, func(tx *store.Tx) error {
		return errors.Join(
			tx.Audit(ctx, access.System("file"), resource.AuditEntry{Action: "guardrails.refuse", Detail: detail}),
			tx.Emit(ctx, resource.EventGuardrailsRefused, resource.EventData{GuardrailsVersion: f.Policy.Version()}))
	})
}

// take stores a file's rulebook, unless the file is only catching up with those of other processes. So one that gets
// two changes late does not put the first back in force.
func (f *Follower) take(ctx context.Context, file *config.Config) error {
	for _, slip := range file.Slips() {
		f.log.Warn("a rule may never hold", "cause", slip)
	}
	book := file.Rulebook()
	var agreed int
	err := f.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "guardrails"); err != nil {
			return err
		}
		newest, old, err := tx.RulebookAfter(ctx, 0)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		// A process that starts has no past to catch up from.
		since := newest
		if f.version > 0 {
			since = f.version
		}
		agreed, err = tx.FirstWithDigest(ctx, book.Digest(), since, maxLag)
		if err != nil || agreed > 0 {
			return err
		}
		agreed = newest + 1
		return f.add(ctx, tx, book, &resource.GuardrailsVersion{
			Version: agreed, Digest: book.Digest(), Text: file.RulebookText(), Changes: book.ChangesSince(old), Host: f.host,
		})
	})
	if err != nil {
		return err
	}
	f.digest, f.version = book.Digest(), agreed
	return f.Refresh(ctx)
}

func (f *Follower) add(ctx context.Context, tx *store.Tx, book config.Rulebook, v *resource.GuardrailsVersion) error {
	if err := tx.AddGuardrails(ctx, v, book); err != nil {
		return err
	}
	f.log.Info("the guardrails have changed", "version", v.Version, "changes", v.Changes)
	detail := strings.Join(append([]string{fmt.Sprintf("version %d, %s, from %s", v.Version, v.Digest, v.Host)}, v.Changes...), "; ")
	entry := resource.AuditEntry{Action: "guardrails.change", Detail: detail, GuardrailsVersion: v.Version}
	if err := tx.Audit(ctx, access.System("file"), entry); err != nil {
		return err
	}
	return tx.Emit(ctx, resource.EventGuardrails, resource.EventData{GuardrailsVersion: v.Version})
}
