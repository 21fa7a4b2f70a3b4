package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

const (
	// The neighbour's run lasts until the test lets it end.
	neighbourModule = `
resource "terraform_data" "wait" {
  provisioner "local-exec" { command = "echo secret >neighbour; until [ -e done ]; do sleep 0.1; done" }
}`
	pryingModule = `
variable "paths" { type = list(string) }
resource "terraform_data" "pry" {
  count = length(var.paths)
  input = count.index
  provisioner "local-exec" {
    environment = { WANTED = var.paths[count.index], N = count.index }
    command     = "cat $WANTED >copy$N || printf nothing >copy$N; ln -s $WANTED link$N"
  }
}
output "by_file" { value = [for path in var.paths : try(file(path), "nothing")] }
output "by_provisioner" { value = [for pry in terraform_data.pry : file("copy${pry.output}")] }
output "by_link" { value = [for pry in terraform_data.pry : try(file("link${pry.output}"), "nothing")] }
`
)

func TestMainPathPublishedModulesGetNothingOfTheWorkerOrANeighbour(t *testing.T) {
	s := newStack(t)
	for name, module := range map[string]string{"neighbour": neighbourModule, "prying": pryingModule} {
		s.publish(folder(t, "blueprint.yaml", "name: "+name+"\nallow: {provisioners: true}\n",
			"module/main.tf", module, "module/own.txt", "its own"))
	}
	neighbour := s.submit(s.a, from("neighbour", "confined-neighbour", nil))
	var found []string
	eventually(t, func(c *assert.CollectT) {
		found, _ = filepath.Glob(filepath.Join(s.config.Engine.DataDir, "work/*/module/neighbour"))
		require.Len(c, found, 1)
	})
	settings := strings.TrimSuffix(s.worker.Log, ".log") + ".yaml"
	paths := []string{"own.txt", settings, fmt.Sprintf("/proc/%d/environ", s.worker.PID()), found[0]}
	for _, path := range paths[1:] {
		require.FileExists(t, path)
	}

	s.do(from("prying", "confined-prying", map[string]any{"paths": paths}))
	want := []any{"its own", "nothing", "nothing", "nothing"}
	require.Equal(t, map[string]any{"by_file": want, "by_provisioner": want, "by_link": want},
		s.get("confined-prying").Outputs)

	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(found[0]), "done"), nil, 0o600))
	s.await(neighbour, client.RunSucceeded)
	s.awaitLog(s.worker, "confined")
}
