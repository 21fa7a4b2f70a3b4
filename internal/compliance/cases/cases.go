// Package cases runs a team's examples of changes through the gate, with no API and no cloud.
package cases

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/compliance"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/yaml"
)

// Allow stands beside a rule's effects, for a change that needs no review.
const Allow = "allow"

// example is one case as it is written.
type example struct {
	Name     string         `case:"name"`
	Resource writtenSubject `case:"resource"`
	// Before is nil for a new resource. Otherwise it has one item, which says how Resource differed.
	Before  any             `case:"before"`
	Request writtenRequest  `case:"request"`
	Objects []writtenObject `case:"objects"`
	Plan    string          `case:"plan"`
	Expect  string          `case:"expect"`
	By      []string        `case:"by"`
}

// Result is how one case went.
type Result struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	// Expected and Got are allow, review or deny.
	Expected   string   `json:"expected"`
	ExpectedBy []string `json:"expected_by,omitempty"`
	Got        string   `json:"got"`
	// By names each rule and guardrail that has that effect.
	By      []string `json:"by,omitempty"`
	Message string   `json:"message,omitempty"`
}

// Run runs the cases in a file. An error means that one is not valid, and names its line.
func Run(examiner *compliance.Examiner, path string) (results []Result, _ error) {
	if slips := examiner.Policy.Config().Slips(); len(slips) > 0 {
		return nil, errors.New(strings.Join(slips, " "))
	}
	nodes, err := read(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, node := range nodes {
		result, err := run(examiner, node, filepath.Dir(path))
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, node.Line, err)
		}
		result.File, result.Line = path, node.Line
		results = append(results, result)
	}
	return results, nil
}

// read takes documents that each hold a case or a list of them.
func read(path string) (nodes []*yaml.Node, _ error) {
	text, err := readAtMost(path, yaml.MaxBytes)
	if err != nil {
		return nil, err
	}
	documents, err := yaml.Documents(text)
	if err != nil {
		return nil, err
	}
	for _, document := range documents {
		if root := document.Content[0]; root.Kind == yaml.SequenceNode {
			nodes = append(nodes, root.Content...)
		} else {
			nodes = append(nodes, root)
		}
	}
	if len(nodes) == 0 {
		return nil, errors.New("the file holds no case")
	}
	return nodes, nil
}

func readAtMost(path string, limit int) ([]byte, error) {
	file, err := os.Open(filepath.Clean(path))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("it is larger than %d MiB", limit>>20)
	}
	return data, err
}

func run(examiner *compliance.Examiner, node *yaml.Node, dir string) (Result, error) {
	var written example
	if node.Kind == yaml.ScalarNode || node.Kind == yaml.SequenceNode {
		return Result{}, errors.New("expected a case, with keys such as resource and expect")
	}
	if err := decode("", yaml.Value(node), reflect.ValueOf(&written).Elem()); err != nil {
		return Result{}, err
	}
	if err := written.checkExpectation(compliance.Names(*examiner.Policy.Config())); err != nil {
		return Result{}, err
	}
	change, err := written.change(examiner.Policy, dir)
	if err != nil {
		return Result{}, err
	}
	answer, breaches := examiner.Judge(change)
	// A misspelt region must not pass for the denial that was expected.
	if answer.Refusal != nil && answer.Refusal.Code == resource.CodeInvalid {
		return Result{}, fmt.Errorf("resource: %w", answer.Refusal)
	}
	// Nor must a misspelt attribute.
	if strings.Contains(answer.Message, policy.Unevaluable) {
		return Result{}, errors.New(answer.Message)
	}
	if written.Resource.Blueprint == "" && slices.ContainsFunc(breaches, by("blueprints")) {
		return Result{}, errors.New("resource.blueprint: the guardrails limit blueprints, so name one")
	}
	return written.result(answer, breaches), nil
}

func by(name string) func(resource.Breach) bool {
	return func(breach resource.Breach) bool { return breach.IsBy(name) }
}

func (e *example) checkExpectation(names []string) error {
	e.Expect = resource.Fold(e.Expect)
	switch {
	case !slices.Contains([]string{Allow, config.EffectReview, config.EffectDeny}, e.Expect):
		return fmt.Errorf("expect: write allow, review or deny, not %.80q", e.Expect)
	case e.Expect == Allow && len(e.By) > 0:
		return errors.New("by: no rule allows a change, so leave this out")
	}
	for _, wanted := range e.By {
		if !compliance.Named(names, wanted) {
			return fmt.Errorf("by: the file has no rule or guardrail %.80q; the nearest is %q", wanted,
				resource.Nearest(strings.ToLower(wanted), names))
		}
	}
	return nil
}

func (e *example) result(answer compliance.Answer, breaches []resource.Breach) Result {
	result := Result{Name: e.Name, Expected: e.Expect, ExpectedBy: e.By, Got: Allow, Message: answer.Message}
	if answer.Effect != "" {
		result.Got = answer.Effect
	}
	breaches = slices.DeleteFunc(breaches, func(breach resource.Breach) bool { return breach.Effect != result.Got })
	for _, breach := range breaches {
		result.By = append(result.By, breach.By)
	}
	silent := func(name string) bool { return !slices.ContainsFunc(breaches, by(name)) }
	result.Passed = result.Got == e.Expect && !slices.ContainsFunc(e.By, silent)
	return result
}
