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
	vaultiam "github.com/rigger/rigger/deploy/vault-iam"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/blueprint/source"
	"github.com/rigger/rigger/internal/resource"
)

func (a *app) blueprintCommand() *cobra.Command {
	var dir string
	scaffold := a.local("new BLUEPRINT", "Write a small working blueprint into a new folder", func(
		_ context.Context, args []string,
	) error {
		folder, err := blueprint.Scaffold(dir, args[0])
		if err != nil {
			return err
		}
		return a.result(map[string]string{"folder": folder}, func() {
			a.out.say(plain,
				"Wrote %s. Edit its module and manifest, then run:\n  rigger blueprint template --write %[1]s\n  rigger blueprint check %[1]s", folder)
		})
	})
	scaffold.Flags().StringVar(&dir, "dir", ".", "the directory of blueprints")
	return group("blueprint", "Write, publish and roll out blueprints", scaffold, a.templateCommand(),
		a.publishCommand(), a.pullModuleCommand(), a.versionsCommand(), a.compareCommand(),
		a.retireCommand(), a.rolloutCommand(),
		a.local("check [FOLDER...]", "Say what Rigger would refuse in a blueprint, or could not recover", a.checkBlueprints),
		a.remote("list [BLUEPRINT] [LABEL]", "List the API's blueprints, or the inputs of one version", a.listBlueprints))
}

// loadBlueprint reads a folder as blueprint_dir would or, if it needs what lies outside it, as publishing would.
func loadBlueprint(ctx context.Context, folder string) (b *blueprint.Blueprint, whole bool, err error) {
	if _, err := os.ReadDir(folder); err != nil {
		return nil, false, usage("%v.", err).WithHint("Name the folder that holds blueprint.yaml.")
	}
	members := membersNear(ctx, folder)
	b, err = members.Load(os.DirFS(folder))
	if err == nil && b.Check().Err() == nil && !b.IsStack() {
		return b, true, nil
	}
	if _, absent := os.Stat(filepath.Join(folder, blueprint.ManifestFile)); absent != nil {
		return nil, false, err
	}
	resolved, err := source.Resolve(ctx, folder, source.Options{Members: members})
	if err != nil {
		return nil, false, err
	}
	return resolved.Blueprint, b != nil && b.Digest == resolved.Digest, nil
}

// inspection is what blueprint check found in one folder.
type inspection struct {
	Folder   string             `json:"folder"`
	Name     string             `json:"name,omitempty"`
	Digest   string             `json:"digest,omitempty"`
	Findings blueprint.Findings `json:"findings"`
}

func inspect(ctx context.Context, folder string) inspection {
	found := inspection{Folder: folder, Findings: blueprint.Findings{}}
	note := func(refused bool, format string, args ...any) {
		found.Findings = append(found.Findings, blueprint.Finding{Refused: refused, Message: fmt.Sprintf(format, args...)})
	}
	b, whole, err := loadBlueprint(ctx, folder)
	if err != nil {
		note(true, "%v", err)
		return found
	}
	found.Name, found.Digest, found.Findings = b.Name, b.Digest, append(found.Findings, b.Check()...)
	var types, providers []string
	for _, module := range blueprint.Modules(b) {
		types, providers = append(types, module.ResourceTypes()...), append(providers, module.ProviderNames()...)
	}
	needs, _ := vaultiam.Needs(resource.Distinct(types))
	for _, need := range needs {
		if !need.Shipped {
			note(false, "By default Rigger's role cannot manage %s. %s", need, need.Remedy())
		}
	}
	if others := slices.DeleteFunc(resource.Distinct(providers), func(name string) bool {
		return name == b.Vendor().Provider()
	}); len(others) > 0 {
		note(false, "Workers download nothing, so their provider mirror must also hold: %s.", strings.Join(others, ", "))
	}
	if !whole {
		return found
	}
	if path, err := filepath.Abs(folder); err == nil && resource.Fold(filepath.Base(path)) != b.Name {
		note(false, "In blueprint_dir, Rigger loads this blueprint only from a folder named %s.", b.Name)
	}
	template, err := b.Template()
	if err != nil {
		note(true, "%v", err)
	} else if saved, _ := readFile(filepath.Join(folder,
		blueprint.TemplateFile)); strings.TrimSpace(saved) != strings.TrimSpace(string(template)) {
		note(false, "%s is not the form that the module gives. Write it with: rigger blueprint template --write %s",
			blueprint.TemplateFile, folder)
	}
	return found
}

func (a *app) checkBlueprints(ctx context.Context, folders []string) error {
	if len(folders) == 0 {
		folders = []string{"."}
	}
	var all []inspection
	for _, folder := range folders {
		all = append(all, inspect(ctx, folder))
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
				a.out.say(green, "%s: %s (%s) can run.", found.Folder, found.Name, resource.ShortDigest(found.Digest))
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
	cmd := a.local("template [FOLDER]", "Print the Backstage template that a blueprint's variables give",
		func(ctx context.Context, args []string) error {
			folder := cmp.Or(strings.Join(args, ""), ".")
			b, _, err := loadBlueprint(ctx, folder)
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
			return []string{b.Name, resource.ShortDigest(b.Digest), b.Title}
		})
	}
	var info *client.BlueprintInfo
	var err error
	if len(args) > 1 {
		info, err = a.api.Blueprint(ctx, args[0], args[1])
	} else {
		info, err = a.blueprintNamed(ctx, args[0])
	}
	if err != nil {
		return err
	}
	return a.result(info, func() {
		a.out.say(bold, "%s: %s", info.Name, info.Title)
		a.out.say(plain, "%s", strings.TrimSpace(info.Description))
		a.showMembers(info.Members)
		for _, v := range info.Variables {
			traits := strings.Join(strings.Fields(v.Type), " ") + when(v.Required, ", required") +
				when(v.Sensitive, ", sensitive") + when(v.Default != nil, ", default "+literal(v.Default)) +
				when(v.Choices != nil, ", one of "+literal(v.Choices)) + when(v.Pick != "", ", usually from "+v.Pick)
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
