package config

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"

	"github.com/rigger/rigger/internal/yaml"
)

// Load reads a configuration, fills in the defaults and brings every value to its one spelling. Its error lists each
// problem with its line. What only one kind of process needs is left to CheckAPI and CheckWorker.
func Load(path string) (*Config, error) {
	root, err := parseFile(path)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("locating the configuration: %w", err)
	}
	c := Default()
	c.source = source{file: path, rulebook: rulebookText(root), lines: map[string]int{}, unset: map[string]string{}}
	r := &report{source: c.source}
	r.decode("", root, reflect.ValueOf(c).Elem())
	// Values that could not be read would only be complained of a second time.
	if len(r.problems) == 0 {
		c.normalize(r, dir)
		c.normalizePolicy(r)
		c.checkProviders(r)
	}
	if err := r.err(); err != nil {
		return nil, err
	}
	return c, nil
}

func parseFile(path string) (*yaml.Node, error) {
	file, err := os.Open(filepath.Clean(path))
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, yaml.MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	documents, err := yaml.Documents(text)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	case len(documents) == 0:
		return nil, fmt.Errorf("%s: the file holds no settings", path)
	case len(documents) > 1:
		return nil, fmt.Errorf("%s: line %d: a second YAML document starts here; remove the ---",
			path, documents[1].Line)
	}
	return documents[0].Content[0], nil
}
