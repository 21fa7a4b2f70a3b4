package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

func (a *app) driftCommand() *cobra.Command {
	cmd := group("drift", "Show and settle changes made outside Rigger",
		a.remote("show NAME", "Show what the latest check found", func(ctx context.Context, args []string) error {
			res, err := a.api.Resource(ctx, args[0])
			if err != nil {
				return err
			}
			return a.result(res.Drift, func() { a.out.drift(res) })
		}),
		a.remote("auto-revert NAME on|off", "Revert drift unasked, unless that would replace something",
			func(ctx context.Context, args []string) error {
				choice, err := resource.ParseChoice("setting", args[1], []string{"on", "off"})
				if err != nil {
					return err
				}
				return a.configure(ctx, args[0], client.Settings{AutoRevert: new(choice == "on")}, func(res *client.Resource) {
					a.out.say(plain, "Automatic revert is %s for %s.", choice, res.Name)
				})
			}))
	for _, row := range []struct{ decision, places, short string }{
		{"revert", " NAME [ADDRESS.PATH...]", "Change the cloud back to what Rigger applied; refused if more has drifted than is named"},
		{"accept", " NAME [ADDRESS.PATH...]", "Make the values in the cloud the inputs, for some attributes or all"},
		{"ignore", " NAME [ADDRESS.PATH...]", "Stop watching some attributes that drifted, or all"},
	} {
		cmd.AddCommand(a.followFlags(a.remote(row.decision+
			row.places, row.short, func(ctx context.Context, args []string) error {
			submission, err := a.api.DecideDrift(ctx, args[0],
				client.DriftDecision{Decision: row.decision, Attributes: args[1:]})
			if err != nil {
				return err
			}
			return a.conclude(ctx, submission, a.watch(submission.Run))
		})))
	}
	return cmd
}

func (s *screen) drift(res *client.Resource) {
	checked := when(res.Drift.CheckedAt != nil, " (checked "+relative(res.Drift.CheckedAt)+")")
	switch res.Drift.Status {
	case client.DriftNone:
		s.say(green, "%s has no drift%s.", res.Name, checked)
		if res.Status == client.Failed && res.Error != nil {
			s.say(yellow, "What a run of its own has left is no drift. Its last error: %s", res.Error.Error())
		}
	case client.DriftUnknown:
		s.say(plain, "It is not known whether %s has drifted%s. Find out with: rigger check %[1]s", res.Name, checked)
	case client.DriftMissing:
		if len(res.Forgotten) > 0 {
			s.say(red, "%s has forgotten %s, which may still exist.", res.Name, resource.Few(res.Forgotten))
		} else {
			s.say(red, "%s, or a part of it, is gone from %s%s.", res.Name, res.Cloud, checked)
		}
		s.changes(res.Drift.Changes)
		s.say(plain, "Create it again with rigger drift revert %s, or give it up with rigger destroy %[1]s.", res.Name)
	default:
		s.say(yellow, "%s has drifted%s. Applied -> found in %s:", res.Name, checked, res.Cloud)
		s.changes(res.Drift.Changes)
		s.say(plain, "Settle it with: rigger drift %s %s", decisionsOn(res), res.Name)
	}
}

// decisionsOn lists what can be done about a resource's drift. A stack gives its members their inputs, and they have
// the objects.
func decisionsOn(res *client.Resource) string {
	switch {
	case res.IsStack():
		return "revert"
	case res.Stack != "":
		return "revert|ignore"
	}
	return "revert|accept|ignore"
}
