package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
)

func (a *app) stateCommand() *cobra.Command {
	var limit int
	return group("state", "Drop an object from a state; administrators also list, pull and restore states",
		a.yesFlag(a.followFlags(a.remote("forget NAME ADDRESS",
			"Take an object out of the state, and leave it as it is in the cloud", a.forget))),
		limitFlag(a.remote("list NAME", "List the stored versions", func(ctx context.Context, args []string) error {
			return list(a, a.api.StateVersions(ctx, args[0]), limit,
				"VERSION SERIAL BYTES SOURCE RUN CREATED", func(v client.StateVersion) []string {
					return []string{strconv.Itoa(v.Version), strconv.FormatInt(v.Serial,
						10), strconv.Itoa(v.Size), v.Source, v.RunID, relative(&v.CreatedAt)}
				})
		}), &limit, 20),
		a.pullCommand(),
		a.yesFlag(a.followFlags(a.remote("restore NAME VERSION",
			"Make a copy of an earlier version the current state", a.restoreState))))
}

func (a *app) forget(ctx context.Context, args []string) error {
	if err := a.confirm(ctx, fmt.Sprintf("Have %s forget %s? It stays in the cloud, and Rigger no longer looks after it.",
		args[0], args[1])); err != nil {
		return err
	}
	forgotten, err := a.api.Forget(ctx, args[0], args[1])
	if err != nil {
		return err
	}
	if forgotten.Run != nil {
		return a.followEdit(ctx, forgotten.Run)
	}
	return a.result(forgotten, func() {
		a.out.say(plain, "Forgot %s. Delete whatever of it exists, and the next apply makes it anew.",
			strings.Join(forgotten.Addresses, ", "))
	})
}

// followEdit follows the run of a forget, a restore or a cut that has to wait.
func (a *app) followEdit(ctx context.Context, run *client.Run) error {
	submission := &client.Submission{Run: run}
	if err := a.settle(ctx, submission, a.watch(run)); err != nil {
		return err
	}
	if submission.Run.Status != client.RunSucceeded {
		return a.outcome(submission)
	}
	return a.result(submission, func() { a.out.say(green, "Done: %s", strings.Join(run.Asks, " ")) })
}

func parseVersion(text string) (int, error) {
	version, err := strconv.Atoi(resource.Fold(text))
	if err != nil || version < 1 {
		return 0, resource.Invalid("version", "The version %.80q is not a number from 1 up.", text).
			WithHint("rigger state list shows the versions.")
	}
	return version, nil
}

func (a *app) restoreState(ctx context.Context, args []string) error {
	version, err := parseVersion(args[1])
	if err != nil {
		return err
	}
	if err := a.confirm(ctx, fmt.Sprintf("Make version %d the current state of %s?", version, args[0])); err != nil {
		return err
	}
	restored, err := a.api.RestoreState(ctx, args[0], version)
	if err != nil {
		return err
	}
	if restored.Run != nil {
		return a.followEdit(ctx, restored.Run)
	}
	return a.result(restored, func() {
		a.out.say(plain, "Version %d is current again, as version %d. See the effect with: rigger plan %s",
			version, restored.Version, args[0])
	})
}

func (a *app) pullCommand() *cobra.Command {
	var path string
	cmd := a.remote("pull NAME [VERSION]", "Print the current state, or another version; it can hold secrets",
		func(ctx context.Context, args []string) (err error) {
			version := 0
			if len(args) > 1 && resource.Fold(args[1]) != "latest" {
				version, err = parseVersion(args[1])
				if err != nil {
					return err
				}
			}
			state, err := a.api.State(ctx, args[0], version)
			switch {
			case err != nil:
				return err
			case path != "":
				if err := saveState(path, state); err != nil {
					return err
				}
				return a.result(map[string]string{"state_file": path}, func() { a.out.say(plain, "The state is in %s.", path) })
			case isTerminal(a.out.w):
				a.out.say(plain, "%s", state)
			default:
				a.out.write(string(state))
			}
			return nil
		})
	cmd.Flags().StringVarP(&path, "output", "o", "", "save it to this new `FILE`, readable by you alone")
	return cmd
}

// saveState writes a new private file. It never touches one that exists, which could be the only copy of another state.
func saveState(path string, state []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return resource.Errorf(client.CodeConflict, "%s already exists.", path).WithHint("Choose another file with --output.")
	}
	if err != nil {
		return fmt.Errorf("saving the state: %w", err)
	}
	_, err = file.Write(state)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(fmt.Errorf("saving the state: %w", err), os.Remove(path))
	}
	return nil
}

func (a *app) releaseCommand() *cobra.Command {
	var path string
	cmd := a.remote("release NAME", "Stop managing a resource, leave it running, and save its state",
		func(ctx context.Context, args []string) error {
			name, err := resource.ParseName(args[0])
			if err != nil {
				return err
			}
			return a.release(ctx, client.Request{Action: client.Release, Name: name}, cmp.Or(path, name+".tfstate"))
		})
	cmd.Flags().StringVarP(&path, "output", "o", "", "the new `FILE` for the state (default NAME.tfstate)")
	return a.yesFlag(a.followFlags(cmd))
}

func (a *app) release(ctx context.Context, request client.Request, path string) error {
	// A release cannot be taken back, so find out first whether the file can be written.
	if !a.noWait {
		if err := saveState(path, nil); err != nil {
			return err
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	if err := a.confirmByName(ctx, request); err != nil {
		return err
	}
	submission, err := a.api.Submit(ctx, request)
	if err != nil {
		return err
	}
	saved := false
	defer func() {
		if !saved && submission.Run.Status != client.RunFailed && submission.Run.Status != client.RunCancelled {
			a.log.say(plain, "Once it is released, save its state with: rigger state pull %s --output %s",
				submission.Run.ResourceID, path)
		}
	}()
	if err := a.settle(ctx, submission, a.watch(submission.Run)); err != nil {
		return err
	}
	if a.noWait || submission.Run.Status != client.RunSucceeded {
		return a.outcome(submission)
	}
	state, err := a.api.State(ctx, submission.Run.ResourceID, 0)
	if err != nil {
		return err
	}
	if err := saveState(path, state); err != nil {
		return err
	}
	saved = true
	submission.Resource = a.awaitRepository(ctx, submission.Resource)
	return a.result(struct {
		*client.Submission
		StateFile string `json:"state_file"`
	}{submission, path}, func() {
		a.out.say(green, "%s is released, and still exists in the cloud.", request.Name)
		a.out.say(plain, "Its state is in %s. That file can hold secrets: never commit it.", path)
		if res := submission.Resource; res.RepoLags {
			a.out.say(yellow, "Its repository has not caught up: %s", res.RepoURL)
			a.out.say(yellow, "Rigger keeps trying. Run Terraform there once rigger_backend.tf is gone.")
		} else {
			a.out.say(plain, "Its Terraform code is in %s", res.RepoURL)
		}
	})
}

// repositoryPatience is how long a release waits for its commit.
var repositoryPatience = time.Minute

// awaitRepository returns a released resource once its repository has the release, or as it was last seen.
func (a *app) awaitRepository(ctx context.Context, res *client.Resource) *client.Resource {
	ctx, cancel := context.WithTimeout(ctx, repositoryPatience)
	defer cancel()
	for tries := 1; res.RepoLags && periodic.Eager.Sleep(ctx, tries) == nil; tries++ {
		if newer, err := a.api.Resource(ctx, res.ID); err == nil {
			res = newer
		}
	}
	return res
}
