package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxFileSize = 4 << 20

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
	c.source = source{file: path, lines: map[string]int{}, unset: map[string]string{}}
	r := &report{source: c.source}
	r.decode("", root, reflect.ValueOf(c).Elem())
	// Values that could not be read would only be complained of a second time.
	if len(r.problems) == 0 {
		c.normalize(r, dir)
		c.normalizePolicy(r)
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
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s: the file is larger than the limit of %d MiB", path, maxFileSize>>20)
	}

	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		var content any
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			// This finds repeated keys, and aliases that loop or multiply, before anything follows them.
			err = document.Decode(&content)
		}
		switch {
		case err != nil:
			reason := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "yaml: "), "unmarshal errors:\n  ")
			return nil, fmt.Errorf("%s: %s (the file must be plain YAML in UTF-8, without tabs or no-break spaces)", path, reason)
		case content == nil:
		case root != nil:
			return nil, fmt.Errorf("%s: line %d: a second YAML document starts here; remove the ---", path, document.Line)
		default:
			root = document.Content[0]
		}
	}
	if root == nil {
		return nil, fmt.Errorf("%s: the file holds no settings", path)
	}
	return root, nil
}
