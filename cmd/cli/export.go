package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

func (a *app) exportCommand() *cobra.Command {
	var of client.Selection
	var out string
	cmd := a.remote("export [ID]", "Write Terraform code with import blocks for what Rigger does not manage, and change nothing",
		func(ctx context.Context, args []string) error {
			of.CloudID = strings.Join(args, "")
			if of.Region == "" || out == "" {
				return usage("An export needs --region and --out.")
			}
			if err := requireEmpty(out); err != nil {
				return err
			}
			progress := startProgress(a.log)
			progress.set("reading " + of.Region)
			export, err := a.export(ctx, of)
			progress.stop()
			if err != nil {
				return err
			}
			if err := writeFolder(out, export.Files); err != nil {
				return err
			}
			return a.result(export, func() {
				tabulate(a, export.Objects, "OBJECT TYPE RESULT", func(o client.ExportedObject) []string {
					return []string{o.CloudID, o.Type, cmp.Or(o.Address, o.Skipped)}
				})
				a.unlisted(export.Unlisted)
				a.log.say(green, "Wrote %s. Run terraform init and terraform plan there.", out)
			})
		})
	cmd.Example = "  rigger export --region us-east-1 --type aws_vpc --out network"
	cmd.Flags().StringVar(&of.Region, "region", "", "the region to read")
	cmd.Flags().StringSliceVar(&of.Types, "type", nil, "only these Terraform types, with their parts (default: all)")
	cmd.Flags().StringVar(&of.Account, "account", "", "the account's name or id, if it is not the default one")
	cmd.Flags().StringArrayVar(&of.LeaveOut, "leave-out", nil, "leave out the object with this id, or those of this type")
	cmd.Flags().StringVar(&out, "out", "", "a new or empty `FOLDER`")
	return cmd
}

func (a *app) export(ctx context.Context, of client.Selection) (*client.Export, error) {
	export, err := a.api.Export(ctx, of)
	if err == nil && export.Error != nil {
		return nil, causeOf(export.Error)
	}
	return export, err
}

func (a *app) pullModuleCommand() *cobra.Command {
	return a.remote("pull NAME FOLDER", "Write the blueprint that a resource is on into a new folder",
		func(ctx context.Context, args []string) error {
			folder, err := a.api.Module(ctx, args[0])
			if err = cmp.Or(err, requireEmpty(args[1])); err != nil {
				return err
			}
			if err := writeFolder(args[1], folder.Files, folder.Executable...); err != nil {
				return err
			}
			return a.result(map[string]string{"blueprint": folder.Blueprint, "folder": args[1]}, func() {
				a.out.say(plain,
					"Wrote %s to %s. Edit it, then run:\n  rigger blueprint publish %[2]s\n  rigger blueprint rollout %[1]s",
					folder.Blueprint, args[1])
			})
		})
}

func requireEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return resource.Errorf(resource.CodeConflict, "%s exists, and is not an empty folder.", dir).
			WithHint("Name a new one.")
	}
	return nil
}

func writeFolder[T string | []byte](dir string, files map[string]T, executable ...string) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	for name, content := range files {
		mode := fs.FileMode(0o644)
		if slices.Contains(executable, name) {
			mode = 0o755
		}
		err = errors.Join(err, root.MkdirAll(path.Dir(name), 0o750), root.WriteFile(name, []byte(content), mode))
	}
	return errors.Join(err, root.Close())
}
