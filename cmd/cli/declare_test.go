package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/yaml"
)

func TestAFileIsReadInTheOrderOfItsReferences(t *testing.T) {
	t.Setenv("SECRET", "s3")
	text, err := readText(strings.NewReader("\ufeff" + strings.ReplaceAll(`- &db {name: DB, references: {vpc: " Net.id"}, protected: False, inputs_from_env: {password: SECRET}}
- {<<: *db, name: app, references: {db: db.url}, description: 12, inputs: {version: 16.10, on: true, mode: 007}}
---
name: net
schedule: {start: 08:00}
---
`, "\n", "\r\n")))
	require.NoError(t, err)
	all, err := parseDeclarations(text)
	require.NoError(t, err)
	require.Equal(t, []string{"net", "db", "app"}, each(all, func(one *declaration) string { return one.Name }))
	require.Equal(t, map[string]any{"version": json.Number("16.10"), "on": yaml.Truth("true"), "mode": "007", "password": "s3"}, all[2].Inputs)
	require.Equal(t, []any{"08:00", false, "12"}, []any{all[0].Schedule.Start, *all[1].Protected, *all[2].Description})
}

func TestAnInputFromTheEnvironmentIsASecretThatMustBeThere(t *testing.T) {
	const file = "name: a\ninputs_from_env: {password: DB_PASSWORD}"
	for _, missing := range []string{"", " \r\n"} {
		t.Setenv("DB_PASSWORD", missing)
		_, err := parseDeclarations(file)
		require.ErrorContains(t, err, "DB_PASSWORD is empty")
		_, _, err = (&inputFlags{env: []string{"password=DB_PASSWORD"}}).read(t.Context(), nil)
		require.ErrorContains(t, err, "DB_PASSWORD is empty")
		_, _, err = (&inputFlags{file: []string{"password=-"}}).read(t.Context(), strings.NewReader(missing))
		require.ErrorContains(t, err, "password is empty")
	}
	t.Setenv("DB_PASSWORD", "s3")
	all, err := parseDeclarations(file)
	require.NoError(t, err)
	require.Equal(t, []string{"password"}, all[0].SensitiveInputs)
}

func TestABadFileSaysWhereAndWhy(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "declares 0",
		"name: a\nregoin: x":    `line 1: there is no field "regoin". Did you mean "region"`,
		"name: a\n---\nname: A": "line 3: a is declared twice",
		"name:\u00a0a":          "ordinary space",
		"name: a\ntags: {a: b}": "tags cannot be a",
		"name: a\nname: b":      "already defined",
		"name: a\ninputs_from_env: {x: UNSET_HERE}":                            "not set",
		"- {name: a, references: {x: b.y}}\n- {name: b, references: {x: a.y}}": "circle",
	} {
		_, err := parseDeclarations(text)
		require.ErrorContains(t, err, want)
	}
}
