package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

func (c *Config) normalizeReadable(r *report, dir string) {
	for i, path := range c.Engine.ReadablePaths {
		path = strings.TrimSpace(path)
		if strings.HasPrefix(path, "~") || strings.Contains(path, "*") {
			r.add(fmt.Sprintf("engine.readable_paths.%d", i),
				"Expected the path of a file or a folder, without ~ or *, such as /opt/python.")
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		c.Engine.ReadablePaths[i] = filepath.Clean(path)
	}
}

// PrivateFiles returns the configuration's own file, and each file of secrets that it names. No run may read them.
func (c *Config) PrivateFiles() []string {
	files := []string{
		c.API.VaultAuth.JWTFile, c.API.TLS.KeyFile, c.Worker.VaultAuth.JWTFile, c.Worker.TokenFile,
		c.Forge.App.PrivateKeyFile,
	}
	for _, workload := range c.OIDC {
		files = append(files, workload.TokenFile)
	}
	if c.source.file != "" {
		own, _ := filepath.Abs(c.source.file)
		files = append(files, cmp.Or(own, c.source.file))
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" })
}
