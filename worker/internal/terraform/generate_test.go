package terraform

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

func TestOverridesExtendIgnoreChanges(t *testing.T) {
	m, err := blueprint.ReadSetup(map[string][]byte{"main.tf": []byte("\ufeff" +
		"resource \"aws_instance\" \"pinned\" {\r\n lifecycle {\r\n ignore_changes = [\r\n ami, # Pinned.\r\n ]\r\n }\r\n}\r\n" +
		"resource \"aws_instance\" \"free\" {\n lifecycle {\n ignore_changes = all\n }\n}\n")}, "aws")
	require.NoError(t, err)
	text, err := overrideBlocks(m, map[string][]string{
		"aws_instance.pinned[0]": {` tags["A"] `, "ami"}, "aws_instance.pinned[1]": {"disk[0].size"}, "aws_instance.free": {"ami"},
	})
	require.NoError(t, err)
	require.Contains(t, string(text), `ignore_changes = [ami, disk[0].size, tags["A"]]`)
	require.NotContains(t, string(text), "free")

	_, err = overrideBlocks(m, map[string][]string{"aws_instance.pinned": {`ami], x = [file("x")`}})
	require.Equal(t, resource.CodeInvalid, resource.CodeOf(err))
}

func TestWhatKeepsAModuleOffTheFastPath(t *testing.T) {
	for source, obstacle := range map[string]bool{
		`module "near" { source = "./near" }`:      false,
		`provider "random" {}`:                     false,
		`module "far" { source = "acme/net/aws" }`: true,
		`provider "aws" { alias = "west" }`:        false,
	} {
		m, err := blueprint.ReadSetup(map[string][]byte{"main.tf": []byte(source), "near/main.tf": nil}, "aws")
		require.NoError(t, err)
		require.Equal(t, obstacle, m.Obstacle != "", source)
	}
}

func TestBadFilesAreRefusedAndLeaveNothing(t *testing.T) {
	for name, content := range map[string]string{"../outside.tf": "", "/absolute.tf": "", blueprint.ProviderFile: "", "main.tf": "resource {{"} {
		f := newFixture(t, "group")
		f.options.Files[name] = []byte(content)
		engine := f.engine()
		_, err := engine.Open(t.Context(), f.configured())
		require.Contains(t, requireCode(t, err, CodeInvalidBlueprint).Message, name)
		left, err := filepath.Glob(filepath.Join(engine.workDir, "*"))
		require.NoError(t, err)
		require.Empty(t, left)
	}
}
