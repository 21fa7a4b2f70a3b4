// Package rule compiles and evaluates the CEL conditions of the configuration's rules.
package rule

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/ext"
)

const (
	// maxCost bounds one evaluation, in CEL's units of roughly one operation.
	maxCost   = 1_000_000
	maxLength = 10_000
)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	registry, err := types.NewRegistry()
	if err != nil {
		return nil, err
	}
	return cel.NewEnv(
		cel.OptionalTypes(),
		cel.CustomTypeProvider(schema{registry}),
		cel.Variable("request", requestType),
		cel.Variable("resource", resourceType),
		cel.Variable("plan", planType),
		cel.CrossTypeNumericComparisons(true),
		cel.ParserExpressionSizeLimit(maxLength),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals()),
		ext.Strings(),
	)
})

// Condition is a compiled expression. Goroutines can share it.
type Condition struct {
	program cel.Program
}

// Compile checks an expression, the names and types of its fields included.
func Compile(when string) (*Condition, error) {
	env, err := environment()
	if err != nil {
		return nil, fmt.Errorf("setting up CEL: %w", err)
	}
	ast, issues := env.Compile(when)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		reason, _, _ := strings.Cut(first.Message, " (in container")
		return nil, errors.New(reason + nearestField(reason))
	}
	if result := ast.OutputType(); !result.IsAssignableType(cel.BoolType) {
		return nil, fmt.Errorf("it gives a %s, not true or false", result)
	}
	program, err := env.Program(ast, cel.CostLimit(maxCost))
	if err != nil {
		return nil, err
	}
	return &Condition{program}, nil
}

// Holds evaluates the condition.
func (c *Condition) Holds(facts Facts) (bool, error) {
	value, _, err := c.program.Eval(facts.variables)
	if err != nil {
		return false, err
	}
	holds, ok := value.Value().(bool)
	if !ok {
		return false, fmt.Errorf("it gives a %s, not true or false", value.Type().TypeName())
	}
	return holds, nil
}
