package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/blueprint/source"
	"github.com/rigger/rigger/internal/resource"
)

// membersNear finds the members of a stack as blueprint_dir would: in the folders beside its own, or else built in.
func membersNear(ctx context.Context, folder string) blueprint.Finder {
	loadBuiltIn := sync.OnceValues(func() (*blueprint.Catalog, error) { return blueprint.LoadCatalog("") })
	return func(name, version string) (*blueprint.Blueprint, string, error) {
		builtIn, err := loadBuiltIn()
		if err != nil {
			return nil, "", err
		}
		if _, err := resource.ParseName(name); err != nil {
			return nil, "", err
		}
		beside := filepath.Join(folder, "..", name)
		if _, absent := os.Stat(filepath.Join(beside, blueprint.ManifestFile)); absent == nil && version == "" {
			resolved, err := source.Resolve(ctx, beside, source.Options{Members: builtIn.Find})
			if err != nil {
				return nil, "", err
			}
			return resolved.Blueprint, "", nil
		}
		found, label, err := builtIn.Find(name, version)
		for _, refusal := range blueprint.Problems(err) {
			return nil, "", refusal.WithHint("%s", strings.TrimSpace(refusal.Hint+" This command knows only the blueprints "+
				"that are built in or beside the folder. For published ones, use rigger blueprint publish --dry-run."))
		}
		return found, label, err
	}
}

// showMembers lists the versions that a stack pins.
func (a *app) showMembers(members []client.MemberInfo) {
	for _, member := range members {
		a.out.say(plain, "  %s: %s %s%s%s", member.Name, member.Blueprint, member.Version,
			when(member.After != nil, ", after "+strings.Join(member.After, " and ")), when(member.Optional, ", optional"))
	}
}
