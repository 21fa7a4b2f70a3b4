package resource

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnAddressIsReadAsTerraformSpellsIt(t *testing.T) {
	for _, address := range []string{"a_b.c", "a_b.c[10]", `module.m["x.y\"]"].module.n.a_b.c-d["é"]`} {
		read, err := ParseAddress("replace", "\ufeff "+address+"\r\n")
		require.NoError(t, err)
		require.Equal(t, []string{address, "a_b"}, []string{read, TypeAt(read)})
	}
	for _, address := range []string{
		"", "a_b", "module.m", "data.a_b.c", "a_b.c.id", "a_b.c[x]", "a_b.c[*]", "-destroy", "a_b.c -lock=false",
		"a_b.c[\"\n\"]", "a_b." + strings.Repeat("c", maxAddress),
	} {
		_, err := ParseAddress("replace", address)
		require.Error(t, err, address)
	}
}

func TestAnAddressNamesAnotherIfItOnlyLeavesKeysOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	keys := []string{"", "[0]", "[1]", `["0"]`, `["a.b"]`, `["x\"].y"]`}
	for range 500 {
		key := func() string { return keys[random.IntN(len(keys))] }
		given, actual := []any{key(), key()}, []any{key(), key()}
		want := (given[0] == "" || given[0] == actual[0]) && (given[1] == "" || given[1] == actual[1])
		asked := fmt.Sprintf("module.m%s.a_b.c%s", given...)
		require.Equal(t, want, Names(asked, fmt.Sprintf("module.m%s.a_b.c%s", actual...)), "%v %v", given, actual)
		require.False(t, Names(asked, fmt.Sprintf("module.m%s.a_b.cd%s", actual...)))
		require.False(t, Names(asked, fmt.Sprint("a_b.c", actual[1])))
	}
}

func TestAskingIsConsentOnlyToReplacingWhatHoldsNoData(t *testing.T) {
	const password, route, database = "random_password.this", "aws_route.this", "aws_db_instance.this"
	asking := func(addresses ...string) Options { return Options{Replace: addresses} }
	rotate := Options{Replace: []string{password}, DespiteProtection: true}
	for name, c := range map[string]struct {
		options   Options
		action    ChangeAction
		lost      []string
		protected bool
		want      string
	}{
		"a password":          {asking(password), Replace, []string{password}, false, "passes"},
		"every key":           {asking(route), Replace, []string{route + "[0]", route + "[1]"}, false, "passes"},
		"another key":         {asking(route + "[0]"), Replace, []string{route + "[1]"}, false, "waits"},
		"data":                {asking(database), Replace, []string{database}, false, "waits"},
		"a consequence":       {asking(password), Replace, []string{password, route}, false, "waits"},
		"a deletion":          {asking(route), Delete, []string{route}, false, "waits"},
		"protected":           {asking(password), Replace, []string{password}, true, CodeProtected},
		"despite protection":  {rotate, Replace, []string{password}, true, "passes"},
		"more than it allows": {rotate, Replace, []string{password, database}, true, CodeProtected},
	} {
		var plan Plan
		for _, address := range c.lost {
			plan.Changes = append(plan.Changes, Change{Address: address, Type: TypeAt(address), Action: c.action})
		}
		res := &Resource{Spec: Spec{Protected: c.protected}}
		approval, err := Gate(res, &Run{Action: Apply, Options: c.options}, &plan, nil)
		got := "passes"
		if approval != nil {
			got = "waits"
		} else if err != nil {
			got = CodeOf(err)
		}
		require.Equal(t, c.want, got, name)
	}
}

// The key of an address can be one of the inputs.
func TestAnotherTeamIsNotToldWhatAPrivateRunReplaces(t *testing.T) {
	run := Run{Action: Apply, Options: Options{
		Replace: []string{`a_b.c["acquisition"]`}, Invoke: `action.a_b.c["acquisition"]`,
	}}
	run.Conceal()
	require.NotContains(t, fmt.Sprint(run), "acquisition")
}
