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
	maxCost   = 1_000_000 // Limit: operations in one CEL rule.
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
		cel.Variable("before", resourceType),
		cel.Variable("plan", planType),
		cel.Variable("now", cel.TimestampType),
		cel.CrossTypeNumericComparisons(true),
		cel.ParserExpressionSizeLimit(maxLength),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals()),
		ext.Strings(),
	)
})

// Condition is a compiled expression. Goroutines can share it.
type Condition struct {
	program cel.Program
	// reads holds the names of the variables in it.
	reads map[string]bool
	text  string
}

// ReadsBefore reports whether the condition looks at the resource as it was.
func (c *Condition) ReadsBefore() bool { return c.reads["before"] }

// ReadsPlan reports whether the condition looks at the plan.
func (c *Condition) ReadsPlan() bool { return c.reads["plan"] }

// Mentions reports whether the condition may read a field of that name. It spares the work of supplying one.
func (c *Condition) Mentions(field string) bool { return strings.Contains(c.text, field) }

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
	program, err := env.Program(ast, cel.CostLimit(maxCost), cel.EvalOptions(cel.OptPartialEval))
	if err != nil {
		return nil, err
	}
	reads := map[string]bool{}
	for _, reference := range ast.NativeRep().ReferenceMap() {
		reads[reference.Name] = true
	}
	return &Condition{program, reads, when}, nil
}

// ErrUnplanned says that a condition turns on a plan that has not been made.
var ErrUnplanned = errors.New("it depends on the plan")

// ErrUnknown says that a condition turns on a value that only the apply will tell.
var ErrUnknown = errors.New("it depends on a value that is known only after the apply")

// Holds evaluates the condition. It sees no value that is unknown or sensitive, but those must be no way round it. So
// if one could change the answer, it is asked again with the sensitive ones in place.
func (c *Condition) Holds(facts Facts) (bool, error) {
	if facts.unknown != nil || !c.Mentions("objects") && !c.Mentions("actions") {
		return c.evaluate(facts)
	}
	holds, err := c.evaluate(facts.through(shown))
	if holds {
		return true, nil
	}
	_, doubt := c.evaluate(facts.through(veiled))
	if !errors.Is(doubt, ErrUnplanned) {
		return false, err
	}
	// One that only asks whether such a value is there has had its answer.
	there, _ := c.evaluate(facts.through(unreadable))
	if there {
		return false, err
	}
	holds, err = c.evaluate(facts.through(revealed))
	switch {
	case errors.Is(err, ErrUnplanned):
		return false, ErrUnknown
	case err != nil:
		// CEL's own message can quote the value.
		return false, errors.New("it fails on an object that has sensitive or unknown values")
	}
	return holds, nil
}

func (c *Condition) evaluate(facts Facts) (bool, error) {
	variables, err := cel.PartialVars(facts.variables, facts.unknown...)
	if err != nil {
		return false, err
	}
	value, _, err := c.program.Eval(variables)
	if err != nil {
		return false, err
	}
	if types.IsUnknown(value) {
		return false, ErrUnplanned
	}
	holds, ok := value.Value().(bool)
	if !ok {
		return false, fmt.Errorf("it gives a %s, not true or false", value.Type().TypeName())
	}
	return holds, nil
}
