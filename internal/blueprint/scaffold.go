package blueprint

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rigger/rigger/internal/resource"
)

//go:embed scaffold/blueprint.yaml scaffold/module/*.tf
var scaffold embed.FS

// Scaffold writes a small working blueprint, with its Backstage template, into a new folder of dir, and returns the
// folder's path. It never touches a folder that exists.
func Scaffold(dir, name string) (string, error) {
	name, err := resource.ParseName(name)
	if err != nil {
		return "", err
	}
	folder := filepath.Join(dir, name)
	if err = os.MkdirAll(filepath.Dir(folder), 0o755); err == nil {
		err = os.Mkdir(folder, 0o755)
	}
	if errors.Is(err, fs.ErrExist) {
		return "", resource.Errorf(resource.CodeConflict, "%s already exists.", folder).WithHint("Choose another name.")
	}
	if err == nil {
		err = writeScaffold(folder, name)
	}
	if err != nil {
		return "", fmt.Errorf("writing the blueprint: %w", err)
	}
	return folder, nil
}

func writeScaffold(folder, name string) error {
	source, err := fs.Sub(scaffold, "scaffold")
	if err != nil {
		return err
	}
	if err := os.CopyFS(folder, source); err != nil {
		return err
	}
	manifest, err := fs.ReadFile(source, ManifestFile)
	if err != nil {
		return err
	}
	manifest = bytes.ReplaceAll(manifest, []byte("BLUEPRINT_NAME"), []byte(name))
	if err := os.WriteFile(filepath.Join(folder, ManifestFile), manifest, 0o644); err != nil {
		return err
	}
	b, err := Load(os.DirFS(folder))
	if err != nil {
		return err
	}
	template, err := b.Template()
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, TemplateFile), template, 0o644)
}
