package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

func (a *app) snapshotsCommand() *cobra.Command {
	const short = "List the snapshots of a database, also of one that was destroyed"
	return a.remote("snapshots NAME", short, func(ctx context.Context, args []string) error {
		_, snapshots, err := a.snapshotsOf(ctx, args[0])
		if err != nil {
			return err
		}
		return a.result(snapshots.Items, func() {
			tabulate(a, snapshots.Items, "SNAPSHOT TAKEN KIND STATUS SIZE VERSION", func(s client.Snapshot) []string {
				kind := cmp.Or(when(s.Automated, "automated"), "kept")
				return []string{s.Name, moment(s.CreatedAt), kind, s.Status, fmt.Sprint(s.SizeGB, " GiB"), s.Version}
			})
		})
	})
}

func (a *app) snapshotsOf(ctx context.Context, name string) (*client.Resource, *client.Snapshots, error) {
	res, err := a.api.Resource(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	if res.IsStack() {
		return nil, nil, refuseStack(res)
	}
	snapshots, err := a.api.Snapshots(ctx, res.ID)
	if err == nil && snapshots.Restore == nil {
		err = resource.Invalid("name", "The blueprint of %s, %s, has no input for a snapshot.", res.Name, res.Blueprint)
	}
	return res, snapshots, err
}

// refuseStack points to the members, whose snapshots outlast their stack.
func refuseStack(stack *client.Resource) error {
	var names []string
	for _, member := range stack.Members {
		names = append(names, member.Name)
	}
	return resource.Invalid("name", "%s is a stack, so its snapshots are those of its members.", stack.Name).
		WithHint("Name one of them: %s.", cmp.Or(strings.Join(names, ", "), "it has none now"))
}

func (a *app) restoreCommand() *cobra.Command {
	const short = "Make a database from a snapshot, by default the newest, with the inputs that it had"
	var (
		cmd    *cobra.Command
		given  client.Request
		inputs inputFlags
	)
	cmd = a.followFlags(a.remote("restore NAME [SNAPSHOT]", short, func(ctx context.Context, args []string) error {
		res, snapshots, err := a.snapshotsOf(ctx, args[0])
		if err != nil {
			return err
		}
		snapshot, err := chooseSnapshot(res, snapshots.Items, args[1:])
		if err != nil {
			return err
		}
		request := restoreRequest(res, snapshots, snapshot, given)
		given.Name, given.Blueprint = request.Name, res.Blueprint
		if err := a.readInputs(ctx, inputs, &given); err != nil {
			return err
		}
		layOver(&request, given)
		// A restore that has made nothing can be asked for again.
		failed, err := a.api.Resource(ctx, request.Name)
		if err == nil && failed.Status == client.Failed && !failed.Applied {
			request.IfRevision = &failed.Revision
		}
		if cmd.Flags().Changed("deliver") {
			request.Deliver = &client.Deliver{VaultPath: cmd.Flag("deliver").Value.String()}
		}
		a.log.say(plain, "Restoring %s, taken %s, as %s.", snapshot.Name, moment(snapshot.CreatedAt), request.Name)
		return a.submit(ctx, request)
	}))
	cmd.Example = `  rigger restore orders
  rigger restore orders rds:orders-1f0c9a2b-2030-01-31-04-10 --as orders-copy --set instance_class=db.t4g.small`
	flags := cmd.Flags()
	flags.StringVar(&given.Name, "as", "", "a new `NAME`; without one, a database that still exists is replaced")
	flags.StringVar(&given.Environment, "environment", "", "the environment of the new resource")
	flags.String("deliver", "", "keep the outputs in Vault, at this `PATH` in the owner's folder; \"\" for nowhere")
	flags.StringVar(&given.TTL, "ttl", "", "destroy the resource this long from now (90m, 72h, 7d), or never")
	flags.BoolVar(&given.AllowReplace, "allow-replace", false, "confirm beforehand that a database is replaced")
	inputs.register(cmd)
	previewFlag(cmd, &given)
	return a.completeFlags(cmd)
}

// chooseSnapshot returns the one that is named, or else the newest. It takes no older one in place of a final snapshot
// that is not ready.
func chooseSnapshot(res *client.Resource, all []client.Snapshot, named []string) (client.Snapshot, error) {
	at := slices.IndexFunc(all, func(s client.Snapshot) bool {
		return len(named) == 0 || slices.Contains([]string{s.Name, s.FullName}, resource.Fold(named[0]))
	})
	if at >= 0 {
		return all[at], nil
	}
	missing := resource.Errorf(resource.CodeNotFound, "%s.",
		strings.TrimSpace(res.Name+" has no snapshot "+strings.Join(named, "")))
	return client.Snapshot{}, missing.WithHint("rigger snapshots %s lists them. For a resource of that name in another "+
		"environment or region, give the id that rigger list --all --json shows.", res.Name)
}

// restoreRequest asks for a new resource or, under the name of a live one, for the replacement of its database.
func restoreRequest(
	res *client.Resource, snapshots *client.Snapshots, snapshot client.Snapshot, given client.Request,
) client.Request {
	request := snapshots.Restore.Request()
	request.Name = cmp.Or(resource.Fold(given.Name), res.Name)
	switch {
	case request.Name != res.Name, cmp.Or(resource.Fold(given.Environment), res.Environment) != res.Environment:
		// Whatever read the original's secret must not find itself on a copy.
		request.Deliver = nil
	case !retired(res):
		request = client.Request{Action: client.Apply, Name: res.Name, IfRevision: &res.Revision}
		// The input alone would change nothing if the database has come from that snapshot before.
		request.Replace = strings.Fields(snapshots.Replace)
	}
	inputs := map[string]any{snapshots.Input: snapshot.Name}
	maps.Copy(inputs, request.Inputs)
	request.Inputs = inputs
	return request
}

// layOver gives a request what the flags say. An input that they name loses the value or the reference that it had.
func layOver(request *client.Request, given client.Request) {
	named := slices.AppendSeq(slices.Collect(maps.Keys(given.Inputs)), maps.Keys(given.References))
	references := map[string]string{}
	maps.Copy(references, request.References)
	for _, name := range named {
		maps.DeleteFunc(request.Inputs, func(held string, _ any) bool { return strings.EqualFold(held, name) })
		maps.DeleteFunc(references, func(held, _ string) bool { return strings.EqualFold(held, name) })
	}
	maps.Copy(request.Inputs, given.Inputs)
	maps.Copy(references, given.References)
	request.References, request.SensitiveInputs = references, given.SensitiveInputs
	request.Environment = cmp.Or(given.Environment, request.Environment)
	request.TTL, request.Preview, request.AllowReplace = given.TTL, given.Preview, given.AllowReplace
}
