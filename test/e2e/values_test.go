package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/client/exact"
)

var valueSeeds = flag.Uint64("value-seeds", 4, "how many modules of generated types to try")

func TestValuesOfGeneratedTypesOnTheMainPath(t *testing.T) { tryValues(t, 0, 1) }

func TestValuesOfFurtherGeneratedTypes(t *testing.T) { tryValues(t, 1, *valueSeeds) }

// Each way in makes a resource of its own, from the values that plain Terraform is given.
func tryValues(t *testing.T, firstSeed, end uint64) {
	s := newStack(t, pollEvery(time.Second))
	for seed := firstSeed; seed < end; seed++ {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		c := valueCase{stack: s, blueprint: fmt.Sprintf("values-%d", seed), module: g.module(80)}
		s.publish(folder(t, "blueprint.yaml", "name: "+c.blueprint, "module/main.tf", c.module.code))
		values := g.values(c.module)
		want := c.plainly(tfvarsOf(values))

		ways := map[string]func(string, map[string]any){"form": c.byForm, "flags": c.byFlags, "file": c.byFile, "put": c.byPUT}
		for way, send := range ways {
			name := c.blueprint + "-" + way
			send(name, values)
			c.received(name, want)
			c.untouched(name)
		}

		name := c.blueprint + "-put"
		c.delivered(name, want)
		repo := forgeRepo{t, name}
		eventually(t, func(c *assert.CollectT) { require.Contains(c, repoFile(c, name, valuesFile), "v") })
		require.Equal(t, want, c.plainly(repo.values()), "the repository's values")

		edited := tfvarsOf(g.values(c.module))
		pull := repo.open(map[string]string{valuesFile: edited})
		require.Contains(t, pull.says("### "), "Ready to merge")
		pull.merge(servers.GitUser, "merge")
		pull.says("### Applied")
		c.received(name, c.plainly(edited))
	}
}

type valueCase struct {
	*stack
	blueprint string
	module    generatedModule
}

// typedOutputs are the outputs as a state has them.
type typedOutputs map[string]struct{ Type, Value any }

func outputsIn(t *testing.T, state []byte) typedOutputs {
	var file struct{ Outputs typedOutputs }
	require.NoError(t, exact.Unmarshal(state, &file))
	require.NotEmpty(t, file.Outputs)
	return file.Outputs
}

func (o typedOutputs) values() map[string]any {
	values := map[string]any{}
	for name, output := range o {
		values[name] = output.Value
	}
	return values
}

func tfvarsOf(values map[string]any) (text string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		text += name + " = " + asHCL(values[name]) + "\n"
	}
	return text
}

// plainly applies the module with Terraform alone.
func (c valueCase) plainly(tfvars string) typedOutputs {
	apply := exec.CommandContext(c.t.Context(), servers.Engines.Bin("terraform"), "apply", "-auto-approve", "-input=false", "-no-color")
	apply.Dir = folder(c.t, "main.tf", c.module.code, valuesFile, tfvars)
	apply.Env = append(servers.Tools.Env(apply.Dir), "CHECKPOINT_DISABLE=1")
	said, err := apply.CombinedOutput()
	require.NoError(c.t, err, "%s", said)
	state, err := os.ReadFile(filepath.Join(apply.Dir, "terraform.tfstate"))
	require.NoError(c.t, err)
	return outputsIn(c.t, state)
}

func (c valueCase) received(name string, want typedOutputs) {
	got := outputsIn(c.t, []byte(c.as(c.admin, "state", "pull", name)))
	for variable, kind := range c.module.types {
		require.Equal(c.t, want[variable], got[variable], "%s: %s, a %s", name, variable, kind.text)
	}
	require.Equal(c.t, want.values(), c.get(name).Outputs, name)
}

func (c valueCase) delivered(name string, want typedOutputs) {
	c.do(client.Request{Action: client.Apply, Name: name, Deliver: &client.Deliver{VaultPath: name}})
	secret, err := vaultAs(c.t, "team-a").KVv2("secret").Get(c.t.Context(), "rigger/apps/team-a/"+name)
	require.NoError(c.t, err)
	require.Equal(c.t, exact.Floats(exact.ForFloats(want.values())), exact.Floats(secret.Data))
	c.do(action(name, client.Apply))
	secret, err = vaultAs(c.t, "team-a").KVv2("secret").Get(c.t.Context(), "rigger/apps/team-a/"+name)
	require.NoError(c.t, err)
	require.Equal(c.t, 1, secret.VersionMetadata.Version, "the same outputs are not written again")
}

// untouched loads a resource, and hands it back by the form and by PUT.
func (c valueCase) untouched(name string) {
	res := c.get(name)
	var request client.Request
	require.NoError(c.t, exact.Unmarshal(c.form(map[string]any{"resource": res}), &request))
	require.Empty(c.t, request.Inputs, name)

	declared, err := c.a.Declare(c.t.Context(), name, client.Desired{Inputs: res.Inputs})
	require.NoError(c.t, err)
	require.Nil(c.t, declared.Run, name)
}

// form runs the code of the portal's form, and returns the request that it makes.
func (c valueCase) form(question map[string]any) []byte {
	info, err := c.a.Blueprint(c.t.Context(), c.blueprint, "current")
	require.NoError(c.t, err)
	question["blueprint"] = info
	driver := exec.CommandContext(c.t.Context(), servers.Tools.Bin("node"), "../../backstage-module/testing/form-driver.mjs")
	driver.Stdin, driver.Stderr = strings.NewReader(asJSON(question)+"\n"), os.Stderr
	request, err := driver.Output()
	require.NoError(c.t, err)
	require.NotContains(c.t, string(request), `{"problems":`)
	return request
}

func (c valueCase) byForm(name string, values map[string]any) {
	c.send(http.MethodPost, "/v1/requests", string(c.form(map[string]any{"typed": values, "name": name, "owner": "team-a", "region": region})))
}

func (c valueCase) byPUT(name string, values map[string]any) {
	inputs := exact.MapLeaves(values, func(leaf any) any {
		if text, bare := leaf.(bareText); bare && json.Valid([]byte(text)) {
			return json.RawMessage(text)
		}
		return leaf
	})
	body := map[string]any{"blueprint": c.blueprint, "owner": "team-a", "region": region, "inputs": inputs}
	c.send(http.MethodPut, "/v1/resources/"+name, asJSON(body))
}

func (c valueCase) send(method, path, body string) {
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	require.NoError(c.t, err)
	request.Header.Set("Authorization", "Bearer "+c.tokens[c.a])
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	require.NoError(c.t, err)
	require.Equal(c.t, http.StatusAccepted, reply.StatusCode, "%s", text)
	var accepted client.Submission
	require.NoError(c.t, json.Unmarshal(text, &accepted))
	c.await(accepted.Run, client.RunSucceeded)
}

func (c valueCase) byFlags(name string, values map[string]any) {
	args := []string{"apply", name, "--blueprint", c.blueprint, "--owner", "team-a", "--region", region}
	for variable, value := range values {
		text := asJSON(value)
		if c.module.types[variable].text == "string" {
			text = fmt.Sprint(value)
		}
		args = append(args, "--set", variable+"="+text)
	}
	c.as(c.a, args...)
}

func (c valueCase) byFile(name string, values map[string]any) {
	text, err := yaml.Marshal(asYAML(map[string]any{"name": name, "blueprint": c.blueprint, "owner": "team-a", "region": region, "inputs": values}))
	require.NoError(c.t, err)
	c.as(c.a, "apply", "-f", filepath.Join(folder(c.t, "resource.yaml", string(text)), "resource.yaml"))
}

func asYAML(value any) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}
	switch value := value.(type) {
	case nil:
		node.Value = "null"
	case string:
		node.Style = yaml.DoubleQuotedStyle
	case []any:
		node = &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value {
			node.Content = append(node.Content, asYAML(item))
		}
	case map[string]any:
		node = &yaml.Node{Kind: yaml.MappingNode}
		for key, entry := range value {
			spelt := asYAML(key)
			if key == "1.10" || key == "null" || key == "true" {
				spelt.Style = 0
			}
			node.Content = append(node.Content, spelt, asYAML(entry))
		}
	}
	return node
}

// quoted returns a value for a place of type any, where only its quotes make it text.
func quoted(value any) any {
	return exact.MapLeaves(value, func(leaf any) any {
		if text, bare := leaf.(bareText); bare {
			return string(text)
		}
		return leaf
	})
}
