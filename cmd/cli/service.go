package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

func (a *app) siblingsCommand() *cobra.Command {
	return a.remote("siblings NAME", "Show what differs between a resource and its siblings in other environments",
		func(ctx context.Context, args []string) error {
			siblings := []client.Resource{}
			for sibling, err := range a.api.Siblings(ctx, args[0]) {
				if err != nil {
					return err
				}
				siblings = append(siblings, sibling)
			}
			defaults, err := a.defaultsOf(ctx, siblings)
			if err != nil {
				return err
			}
			return a.result(siblings, func() {
				headings := "NAME " + strings.Join(each(siblings, func(r client.Resource) string { return r.Name }), " ")
				tabulate(a, sideBySide(siblings, defaults), headings, func(row []string) []string { return row })
			})
		})
}

// defaultsOf returns the defaults of the versions that some resources are on, by digest and input.
func (a *app) defaultsOf(ctx context.Context, resources []client.Resource) (map[string]map[string]any, error) {
	defaults := map[string]map[string]any{}
	for _, res := range resources {
		if defaults[res.BlueprintDigest] != nil || len(resources) == 1 {
			continue
		}
		info, err := a.api.Blueprint(ctx, res.Blueprint, res.BlueprintDigest)
		if err != nil {
			return nil, err
		}
		defaults[res.BlueprintDigest] = map[string]any{}
		for _, variable := range info.Variables {
			defaults[res.BlueprintDigest][variable.Name] = variable.Default
		}
	}
	return defaults, nil
}

// inputOf words one input of a resource, given the default of its version.
func inputOf(res client.Resource, name string, fallback any) string {
	value, set := res.Inputs[name]
	switch {
	case res.Concealed:
		return "(private)"
	case res.References[name] != "":
		return "(from " + res.References[name] + ")"
	case set:
		return cmp.Or(bare(value), `""`)
	case fallback != nil:
		return cmp.Or(bare(fallback), `""`) + " (default)"
	}
	return "(not set)"
}

// sideBySide gives a row for each fact of the siblings, and for each input in which they differ.
func sideBySide(siblings []client.Resource, defaults map[string]map[string]any) (rows [][]string) {
	row := func(label string, text func(client.Resource) string) []string {
		return append([]string{label}, each(siblings, text)...)
	}
	names := map[string]any{}
	for _, sibling := range siblings {
		maps.Copy(names, sibling.Inputs)
	}
	rows = [][]string{
		row("environment", func(r client.Resource) string { return r.Environment }),
		row("status", func(r client.Resource) string { return string(r.Status) }),
		row("version", func(r client.Resource) string { return resource.ShortDigest(r.BlueprintDigest) }),
		row("monthly", func(r client.Resource) string { return price(r.Billed()) }),
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		values := row(name, func(r client.Resource) string {
			return inputOf(r, name, defaults[r.BlueprintDigest][name]) + when(slices.Contains(r.Overrides, name), " (its own)")
		})
		if slices.ContainsFunc(values[1:], func(value string) bool { return value != values[1] }) {
			rows = append(rows, values)
		}
	}
	return rows
}

func (a *app) followCommand() *cobra.Command {
	return a.remote("auto-follow NAME on|off", "Apply unasked a change of the outputs that a resource refers to",
		func(ctx context.Context, args []string) error {
			choice, err := resource.ParseChoice("setting", args[1], []string{"on", "off"})
			if err != nil {
				return err
			}
			return a.configure(ctx, args[0], client.Settings{AutoFollow: new(choice == "on")}, func(res *client.Resource) {
				a.out.say(plain, "Automatic following is %s for %s.", choice, res.Name)
			})
		})
}

func (a *app) deliveryCommand() *cobra.Command {
	var reader string
	cmd := a.remote("delivery NAME", "Show where Vault has a resource's outputs, and how an application reads them",
		func(ctx context.Context, args []string) error {
			res, err := a.api.Resource(ctx, args[0])
			if err != nil {
				return err
			}
			if res.Delivered == nil {
				return resource.Errorf(resource.CodeNotFound, "%s delivers nothing that you can see.", res.Name).
					WithHint("Its owner can run: rigger apply %s --deliver PATH", res.Name)
			}
			reader, err = resource.ParseChoice("for", reader, []string{"external-secrets", "vault-agent"})
			if err != nil {
				return err
			}
			return a.result(res.Delivered, func() {
				a.log.say(plain, "%s has %s.", secretOf(res), strings.Join(res.Delivered.Keys, ", "))
				a.out.say(plain, "%s",
					strings.TrimSpace(cmp.Or(when(reader == "vault-agent", res.Delivered.VaultAgent), res.Delivered.ExternalSecret)))
			})
		})
	cmd.Flags().StringVar(&reader, "for", "external-secrets",
		"the reader to print the lines for: external-secrets or vault-agent")
	return cmd
}

func secretOf(res *client.Resource) string {
	if res.Delivered == nil {
		return ""
	}
	return res.Delivered.Mount + "/" + res.Delivered.Path
}
