package main

import (
	"io/fs"
	"maps"
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var checkout = os.DirFS("../..")

func TestTheReferencesAreUpToDate(t *testing.T) {
	pages, err := generate(checkout)
	require.NoError(t, err)
	stored, err := fs.ReadDir(checkout, "docs/reference")
	require.NoError(t, err)
	var names []string
	for _, entry := range stored {
		names = append(names, entry.Name())
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(pages)), names)
	for name, want := range pages {
		assert.Equal(t, want, read(t, folder+name), "run make docs")
	}
}

func TestAReferenceTakesItsWordsFromAnyPackage(t *testing.T) {
	pages, _ := generate(fstest.MapFS{
		"client/error.go": {Data: []byte(`package client; const CodeFull = "full"`)},
		"far/away/disk.go": {Data: []byte(`package away
const (
	// codeFull means that a | b is full.
	// Next step: empty it.
	codeFull = "full"
	maxDisk = 3 << 20 // Limit: bytes on a disk.
	maxDisks = 1_024 // Limit: disks.
	maxHidden = 5
)`)},
		"worker/disk.go":        {Data: []byte(`package worker; const codeFull = "full"`)},
		"far/away/disk_test.go": {Data: []byte(`package away; const codeFake = "fake"`)},
	})
	assert.Contains(t, pages["errors.md"], "|---|\n| `full` | A \\| b is full. | Empty it. |\n")
	assert.NotContains(t, pages["errors.md"], "fake")
	assert.Regexp(t, `\| Bytes on a disk. \| 3 MiB \|\n\| Disks. \| 1024 \|\n$`, pages["limits.md"])
}

func TestWhatLacksItsSentenceIsNamed(t *testing.T) {
	_, err := generate(fstest.MapFS{"a.go": {Data: []byte(`package config
// CodeMute means that it has no next step.
const CodeMute = "mute"
const maxSome = other // Limit: things.
var failure = resource.Errorf("bare", "No constant.")
type Worker struct {
	// Lease is how long.
	Lease int
	// This does not begin with the name.
	Drain int
}`)}})
	for _, want := range []string{"for mute needs", "code bare needs", "limit maxSome must", "config.Worker.Drain needs"} {
		assert.ErrorContains(t, err, want)
	}
	assert.NotContains(t, err.Error(), "Worker.Lease")
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := fs.ReadFile(checkout, name)
	require.NoError(t, err)
	return string(text)
}
