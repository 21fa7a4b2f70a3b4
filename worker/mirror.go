package worker

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/provider"
)

// firstPassLimit bounds the wait for an answer at a worker's start. Each pass is made again later.
const firstPassLimit = 30 * time.Second

// mirrorName is the same for the workers that share a folder on one machine, and for one that has started again.
func (w *Worker) mirrorName() string {
	return w.self.Host + ":" + w.config.Engine.PluginDir
}

// tendMirror pins what exists and tells of the mirror, once before it returns and then until ctx ends.
func (w *Worker) tendMirror(ctx context.Context) {
	tasks := []periodic.Task{
		{Name: "pins", Every: time.Minute, Pass: w.pinExisting},
		{Name: "mirror", Every: time.Second, Pass: w.mirrorReporter()},
	}
	first, cancel := context.WithTimeout(ctx, firstPassLimit)
	defer cancel()
	for _, task := range tasks {
		_ = task.Pass(first) // The next pass follows at once, and logs what fails.
	}
	go periodic.Run(ctx, w.log, tasks...)
}

// mirrorReporter returns a pass that tells of the mirror when it has changed, and before the last report lapses.
func (w *Worker) mirrorReporter() func(context.Context) error {
	var told pins.Mirror
	var toldAt time.Time
	return func(ctx context.Context) error {
		mirror, err := w.engine.Mirror()
		if err != nil || reflect.DeepEqual(mirror, told) && time.Since(toldAt) < work.MirrorLife/3 {
			return err
		}
		if err := w.control.ReportMirror(ctx, w.mirrorName(), mirror); err != nil {
			return err
		}
		told, toldAt = mirror, time.Now()
		return nil
	}
}

// CheckPins lists the versions that resources are held to, and those that they could be taken back to. It fails if
// the mirror lacks one of the first.
func CheckPins(engine config.Engine, held, former []resource.ProviderUse) (string, error) {
	// A mirror that cannot be read fails the check of the engine, and lacks everything.
	releases, _ := provider.ReadMirror(engine.PluginDir)
	lacks := func(use resource.ProviderUse) bool { return !releases.Versions().Has(use.Source, use.Version) }
	report := "no resource is held to a version yet"
	if len(held) > 0 {
		report = "in use: " + listUses(held, nil)
	}
	if len(former) > 0 {
		report += "; needed to take an upgrade back: " + listUses(former, nil)
	}
	const hint = "Put each back under engine.plugin_dir, on every worker."
	switch {
	case slices.ContainsFunc(held, lacks):
		return "", resource.Errorf(resource.CodeUnavailable, "The mirror lacks %s. The versions %s.",
			listUses(held, lacks), report).WithHint(hint + " Or upgrade those resources.")
	case slices.ContainsFunc(former, lacks):
		return "", &probe.Warning{Hint: hint, Message: fmt.Sprintf(
			"No upgrade can be taken back to %s, which the mirror lacks. The versions %s.", listUses(former, lacks), report)}
	}
	return report, nil
}

// listUses words all uses, or those that pass a test.
func listUses(uses []resource.ProviderUse, passes func(resource.ProviderUse) bool) string {
	counts := map[string]int{}
	for _, use := range uses {
		if passes == nil || passes(use) {
			counts[use.Source+" "+use.Version] += use.Resources
		}
	}
	var parts []string
	for _, version := range slices.Sorted(maps.Keys(counts)) {
		noun := "resources"
		if counts[version] == 1 {
			noun = "resource"
		}
		parts = append(parts, fmt.Sprintf("%s (%d %s)", version, counts[version], noun))
	}
	return strings.Join(parts, ", ")
}
