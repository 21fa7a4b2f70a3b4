// Package yaml is Rigger's only way to read YAML. What it returns is a finite tree within fixed limits, so that other
// code can follow aliases and recurse without care.
package yaml

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Node is a part of a document.
type Node = yaml.Node

// The kinds of Node, and the style that always quotes.
const (
	AliasNode         = yaml.AliasNode
	MappingNode       = yaml.MappingNode
	ScalarNode        = yaml.ScalarNode
	SequenceNode      = yaml.SequenceNode
	DoubleQuotedStyle = yaml.DoubleQuotedStyle
)

// Documents parses a text, and returns those of its documents that hold something. An error names the line.
func Documents(text []byte) ([]*Node, error) {
	if err := checkText(text); err != nil {
		return nil, err
	}
	var documents []*Node
	var spent tally
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		document := new(Node)
		err := decoder.Decode(document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("%w (the file must be plain YAML in UTF-8, without tabs or no-break spaces)", plain(err))
		}
		if err := spent.walk(document.Content[0], nil); err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return withContent(documents)
}

// withContent also finds what only decoding does, such as the merge of something that is not a mapping.
func withContent(documents []*Node) (kept []*Node, _ error) {
	for _, document := range documents {
		var content any
		if err := document.Decode(&content); err != nil {
			return nil, plain(err)
		}
		if content != nil {
			kept = append(kept, document)
		}
	}
	return kept, nil
}

// Reread decodes text that Rigger itself wrote, or once accepted and stored. That must open whatever the limits have
// become since, so none apply. Anything else goes through Documents.
func Reread(text []byte, into any) error {
	return plain(yaml.Unmarshal(text, into))
}

// Marshal writes a value, with so many spaces for each level.
func Marshal(value any, indent int) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(indent)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return text.Bytes(), err
}

// plain gives the library's first complaint, without its own name.
func plain(err error) error {
	if err == nil {
		return nil
	}
	reason := strings.TrimPrefix(err.Error(), "yaml: ")
	if wrong, ok := errors.AsType[*yaml.TypeError](err); ok {
		reason = wrong.Errors[0]
	}
	return fmt.Errorf("%.300s", reason)
}
