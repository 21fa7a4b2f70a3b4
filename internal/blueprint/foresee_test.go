package blueprint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/bounded/boundedtest"
)

const untold = "?"

// foresee returns the arguments by address. Only the type disk is detailed.
func foresee(b *blueprint.Blueprint, given inputs, unknown ...string) (map[string]map[string]any, bool) {
	objects, whole := b.Foresee(blueprint.Question{
		Facts: blueprint.Reserved{Name: "web", Region: "eu-west-1"}, Inputs: given, Unknown: unknown, Untold: untold,
		Detailed: func(objectType string) bool { return objectType == "disk" },
	})
	found := map[string]map[string]any{}
	for _, object := range objects {
		found[object.Address] = object.Arguments
	}
	return found, whole
}

func TestAnArgumentIsForeseenOrUntold(t *testing.T) {
	for expression, want := range map[string]any{
		`local.twice`: 40.0, `var.name`: "web", `var.zone`: "eu-west-1a", `"30"`: 30.0, `"true"`: true, `"NaN"`: "NaN",
		`lookup({a = 1}, "a")`: 1.0, `lookup({a = 1}, "b", null)`: nil, `element(range(3), 4)`: 1.0,
		`{a = uuid(), b = 2}.b`: 2.0, `[other.a.id, "x"]`: []any{untold, "x"}, `try(local.absent[0], 1)`: untold,
		`var.later`: untold, `var.secret`: untold, `data.a.b.c`: untold, `local.loop`: untold, `1e300`: untold,
		`try(sha256("a"), "missed")`: untold, `can(other.a.id)`: untold, `1 + "a"`: untold, `var["size"]`: untold,
	} {
		b := load(t, smallManifest+"inputs:\n  size: {}\n  later: {}\n  secret: {}\n  zone: {fixed: \"${rigger.region}a\"}\n", smallModule+`
			variable "name" {}
			variable "zone" {}
			variable "later" { default = 1 }
			variable "secret" { sensitive = true }
			locals {
			  twice = local.once * 2
			  once  = var.size
			  loop  = local.loop + 1
			}
			resource "disk" "a" { size = `+expression+` }`)
		found, whole := foresee(b, inputs{"size": 20, "secret": "hunter2"}, "later")
		require.True(t, whole, expression)
		require.Equal(t, map[string]any{"size": want}, found["disk.a"], expression)
	}
}

func TestRepeatedBlocksAndCalledModulesAreForeseen(t *testing.T) {
	b := load(t, smallManifest, smallModule+`
		module "sizes" { source = "./child" }
		module "each" {
		  source   = "./child"
		  for_each = toset(["x"])
		  copies   = 2
		  parts    = [{}, { size = module.sizes.least + var.size, name = each.key }]
		}
		resource "disk" "none" { count = 0 }
		resource "other" "some" { count = length(data.a.b.c) }`, "module/child/main.tf", `
		variable "copies" { default = 0 }
		variable "parts" {
		  type    = list(object({ size = optional(number, 8), name = optional(string) }))
		  default = []
		}
		output "least" { value = 100 }
		resource "disk" "a" {
		  count = var.copies
		  dynamic "part" {
		    for_each = var.parts
		    iterator = it
		    content { size = it.value.size + count.index }
		  }
		  dynamic "later" {
		    for_each = other.a.list
		    content {}
		  }
		}`)
	parts := func(first, second float64) map[string]any {
		return map[string]any{"later": untold, "part": []any{map[string]any{"size": first}, map[string]any{"size": second}}}
	}
	found, whole := foresee(b, inputs{"size": 20})
	require.True(t, whole)
	require.Equal(t, map[string]map[string]any{
		`module.each["x"].disk.a[0]`: parts(8, 120), `module.each["x"].disk.a[1]`: parts(9, 121), "other.some": nil,
	}, found)
}

func TestAStrangeModuleIsForeseenInPartAndCheaply(t *testing.T) {
	chain := func(length int, link string) string {
		text := "locals {\n l0 = [1]\n"
		for i := range length {
			text += fmt.Sprintf("l%d = %s\n", i+1, strings.ReplaceAll(link, "PRIOR", fmt.Sprintf("local.l%d", i)))
		}
		return text + fmt.Sprintf("}\nresource \"disk\" \"a\" { count = length(local.l%d) }", length)
	}
	counted := func(repetition string) string { return `resource "disk" "a" { ` + repetition + ` }` }
	call := func(argument string) string { return "module \"a\" {\n source = \"./child\"\n" + argument + "\n}" }
	dynamic := strings.Repeat("dynamic \"a\" {\n for_each = range(1000)\n content {\n", 4) + strings.Repeat("}\n}\n", 4)
	kind := "object({})"
	for range 8 {
		kind = "object({ a = optional(list(" + kind + "), [" + strings.Repeat("{},", 20) + "]) })"
	}
	for name, module := range map[string]string{
		"a count to come":        counted("count = length(data.a.b.c)"),
		"a huge count":           counted("count = 1e999999999"),
		"a null for_each":        counted("for_each = null"),
		"a set to come":          counted(`for_each = toset(["a", other.a.id])`),
		"a list for for_each":    counted("for_each = [1]"),
		"calls to come":          call("for_each = data.a.b.c"),
		"too many objects":       call("count = 2000"),
		"a module from outside":  `module "a" { source = "some/other/aws" }`,
		"a long chain":           chain(5000, "PRIOR"),
		"a value that doubles":   chain(60, "[PRIOR, PRIOR]"),
		"blocks within blocks":   "resource \"disk\" \"a\" {\n" + dynamic + "}",
		"defaults that multiply": call("deep = true\nnested = {}"),
	} {
		b := load(t, smallManifest, module, "module/child/main.tf", `
			variable "nested" { type = `+kind+` }
			variable "deep" { default = false }
			resource "disk" "a" { count = 2 }
			resource "disk" "b" { count = length(var.deep ? var.nested.a : []) }`)
		boundedtest.Cheap(t, func() {
			_, whole := foresee(b, nil)
			require.False(t, whole, name)
		})
	}
}
