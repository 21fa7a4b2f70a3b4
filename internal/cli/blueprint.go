package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

func (a *app) blueprintCommand() *cobra.Command {
	var dir string
	scaffold := a.local("new BLUEPRINT", "Write a small working blueprint into a new folder", func(_ context.Context, args []string) error {
		folder, err := blueprint.Scaffold(dir, args[0])
		if err != nil {
			return err
		}
		return a.result(map[string]string{"folder": folder}, func() {
			a.out.say(plain, "Wrote %s. Edit its module and manifest, then run:\n  rigger blueprint template --write %[1]s\n  rigger blueprint check %[1]s", folder)
		})
	})
	scaffold.Flags().StringVar(&dir, "dir", ".", "the directory of blueprints")
	return group("blueprint", "Write, check and list blueprints", scaffold, a.templateCommand(),
		a.local("check [FOLDER...]", "Say what Rigger would refuse in a blueprint, or could not recover", a.checkBlueprints),
		a.remote("list [BLUEPRINT]", "List the API's blueprints, or the inputs of one", a.listBlueprints))
}

func loadBlueprint(folder string) (*blueprint.Blueprint, error) {
	if _, err := os.ReadDir(folder); err != nil {
		return nil, usage("%v.", err).WithHint("Name the folder that holds blueprint.yaml.")
	}
	return blueprint.Load(os.DirFS(folder))
}

// inspection is what blueprint check found in one folder.
type inspection struct {
	Folder   string             `json:"folder"`
	Name     string             `json:"name,omitempty"`
	Digest   string             `json:"digest,omitempty"`
	Findings blueprint.Findings `json:"findings"`
}

func inspect(folder string) inspection {
	found := inspection{Folder: folder, Findings: blueprint.Findings{}}
	note := func(refused bool, format string, args ...any) {
		found.Findings = append(found.Findings, blueprint.Finding{Refused: refused, Message: fmt.Sprintf(format, args...)})
	}
	b, err := loadBlueprint(folder)
	if err != nil {
		note(true, "%v", err)
		return found
	}
	found.Name, found.Digest, found.Findings = b.Name, b.Digest, append(found.Findings, b.Check()...)
	if whole, err := filepath.Abs(folder); err == nil && resource.Fold(filepath.Base(whole)) != b.Name {
		note(false, "Rigger loads this blueprint only from a folder named %s.", b.Name)
	}
	template, err := b.Template()
	if err != nil {
		note(true, "%v", err)
	} else if saved, _ := readFile(filepath.Join(folder, blueprint.TemplateFile)); strings.TrimSpace(saved) != strings.TrimSpace(string(template)) {
		note(false, "%s is not the form that the module gives. Write it with: rigger blueprint template --write %s", blueprint.TemplateFile, folder)
	}
	return found
}

func (a *app) checkBlueprints(_ context.Context, folders []string) error {
	if len(folders) == 0 {
		folders = []string{"."}
	}
	var all []inspection
	for _, folder := range folders {
		all = append(all, inspect(folder))
	}
	_ = a.result(all, func() {
		for _, found := range all {
			for _, finding := range found.Findings {
				if finding.Refused {
					a.out.say(red, "%s: refused: %s", found.Folder, finding.Message)
				} else {
					a.out.say(yellow, "%s: warning: %s", found.Folder, finding.Message)
				}
			}
			if found.Findings.Err() == nil {
				a.out.say(green, "%s: %s (%s) can run.", found.Folder, found.Name, shortDigest(found.Digest))
			}
		}
	})
	if slices.ContainsFunc(all, func(found inspection) bool { return found.Findings.Err() != nil }) {
		return &exit{code: exitFailed}
	}
	return nil
}

func (a *app) templateCommand() *cobra.Command {
	var write bool
	cmd := a.local("template [FOLDER]", "Print the Backstage template that a blueprint's variables give", func(_ context.Context, args []string) error {
		folder := cmp.Or(strings.Join(args, ""), ".")
		b, err := loadBlueprint(folder)
		if err != nil {
			return err
		}
		template, err := b.Template()
		if err != nil {
			return err
		}
		if !write {
			return a.result(map[string]string{"template": string(template)}, func() { a.out.write(string(template)) })
		}
		path := filepath.Join(folder, blueprint.TemplateFile)
		if err := os.WriteFile(path, template, 0o644); err != nil {
			return err
		}
		return a.result(map[string]string{"file": path}, func() { a.out.say(plain, "Wrote %s.", path) })
	})
	cmd.Flags().BoolVarP(&write, "write", "w", false, "write it to the folder's "+blueprint.TemplateFile+" instead")
	return cmd
}

func (a *app) listBlueprints(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return list(a, a.api.Blueprints(ctx), 0, "NAME DIGEST TITLE", func(b client.BlueprintInfo) []string {
			return []string{b.Name, shortDigest(b.Digest), b.Title}
		})
	}
	info, err := a.blueprintNamed(ctx, args[0])
	if err != nil {
		return err
	}
	return a.result(info, func() {
		a.out.say(bold, "%s: %s", info.Name, info.Title)
		a.out.say(plain, "%s", strings.TrimSpace(info.Description))
		for _, v := range info.Variables {
			traits := strings.Join(strings.Fields(v.Type), " ") + when(v.Required, ", required") + when(v.Sensitive, ", sensitive") + when(v.Default != nil, ", default "+literal(v.Default))
			a.out.write("\n" + a.out.paint(bold, v.Name) + a.out.paint(dim, " ("+traits+")") + "\n")
			a.out.say(plain, "  %s", oneLine.Replace(strings.TrimSpace(v.Description)))
		}
	})
}

func (a *app) blueprintNamed(ctx context.Context, typed string) (*client.BlueprintInfo, error) {
	all, err := client.Collect(a.api.Blueprints(ctx))
	if err != nil {
		return nil, err
	}
	names := make([]string, len(all))
	for i, info := range all {
		names[i] = info.Name
	}
	name, err := resource.ParseChoice("blueprint", typed, names)
	if err != nil {
		return nil, err
	}
	return &all[slices.Index(names, name)], nil
}
