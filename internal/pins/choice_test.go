package pins

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/resource"
)

const name, source = "hashicorp/random", "registry.terraform.io/hashicorp/random"

var available = []string{"2.3.0", "3.1.0", "3.9.0", "4.0.0-beta1"}

func at(version string) resource.Providers { return resource.Providers{name: version} }

func TestWhichVersionARunGets(t *testing.T) {
	type options = resource.Options
	for title, c := range map[string]struct {
		constraint, locked, held, chosen, want string
		options                                options
		moves                                  bool
	}{
		"a new resource":                        {want: "3.9.0"},
		"a bare major version":                  {constraint: "~> 2", want: "2.3.0"},
		"a lock":                                {locked: "3.1.0", want: "3.1.0"},
		"a lock that the mirror cannot serve":   {locked: "3.2.0", want: "3.9.0"},
		"nothing suitable":                      {constraint: "~> 5"},
		"a number that is too long":             {constraint: ">= 99999999999999999999999"},
		"an ordinary run":                       {held: "2.3.0", want: "2.3.0"},
		"one that has left the mirror":          {held: "3.0.0", want: "3.0.0"},
		"after half an upgrade":                 {constraint: "~> 2", held: "3.9.0", want: "3.9.0"},
		"an upgrade":                            {held: "2.3.0", options: options{Upgrade: true}, want: "3.9.0"},
		"an upgrade never falls back":           {held: "3.10.0", options: options{Upgrade: true}, want: "3.10.0"},
		"an upgrade to a named version":         {held: "2.3.0", options: options{Upgrade: true, Providers: at("3.1.0")}, want: "3.1.0"},
		"an upgrade that has been shown":        {held: "2.3.0", options: options{Upgrade: true}, chosen: "3.1.0", want: "3.1.0"},
		"a blueprint that excludes the newer":   {constraint: "~> 2", held: "3.9.0", options: options{Upgrade: true}, moves: true, want: "2.3.0"},
		"a rollback":                            {held: "3.9.0", options: options{Rollback: true, Providers: at("2.3.0")}, want: "2.3.0"},
		"a promoted copy":                       {options: options{Providers: at("3.1.0")}, want: "3.1.0"},
		"a later promotion":                     {held: "2.3.0", options: options{Providers: at("3.1.0")}, moves: true, want: "2.3.0"},
		"a promotion that excludes the version": {constraint: ">= 3", held: "2.3.0", options: options{Providers: at("3.1.0")}, moves: true, want: "3.1.0"},
	} {
		need := Need{Locked: c.locked}
		if c.constraint != "" {
			need.Constraints = []string{c.constraint}
		}
		run := &resource.Run{Options: c.options, Providers: at(c.chosen)}
		choice := Choice{Needs: Needs{source: need}, Held: at(c.held), Run: run, MovesBlueprint: c.moves}
		require.Equal(t, c.want, choice.From(Mirror{source: available})[source], title)
	}
}

func TestNothingMovesUnasked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		version := rapid.SampledFrom(available)
		constraint := rapid.SampledFrom([]string{"~> ", ">= ", "< ", "!= ", ""}).Draw(t, "operator") + version.Draw(t, "bound")
		needs := Needs{source: {Constraints: []string{constraint}, Locked: version.Draw(t, "locked")}}
		held, mirror := at(version.Draw(t, "held")), Mirror{source: rapid.SliceOf(version).Draw(t, "mirror")}
		run := &resource.Run{Options: resource.Options{Providers: at(version.Draw(t, "promoted"))}}
		choice := Choice{Needs: needs, Held: held, Run: run}
		require.Equal(t, held, ByName(choice.From(mirror)))

		// What is shown as newer is just what an upgrade brings.
		run.Options = resource.Options{Upgrade: true}
		require.Equal(t, held.MovesTo(needs.Newer(held, mirror)), held.MovesTo(ByName(choice.From(mirror))))
	})
}
