package rule

import (
	"errors"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"

	"github.com/rigger/rigger/internal/resource"
)

// Standing is what a condition says of a resource as it stands, whoever asks and whenever.
type Standing int

// The answers.
const (
	Clear Standing = iota
	Holds
	// Occasional means that the answer turns on who asks, on the time, or on what a request changes.
	Occasional
	// Hidden means that it turns on a sensitive value.
	Hidden
)

// occasion is all that belongs to one request, and not to its resource.
var occasion = []*cel.AttributePatternType{
	cel.AttributePattern("now"),
	cel.AttributePattern("before"),
	cel.AttributePattern("request").QualString("requester"),
	cel.AttributePattern("request").QualString("groups"),
	cel.AttributePattern("request").QualString("via"),
	cel.AttributePattern("request").QualString("time"),
	cel.AttributePattern("request").QualString("promoted_from"),
}

// Stands evaluates the condition with the occasion unknown. Unlike Holds it never reads a sensitive value, so that no
// series of proposed rules can spell one out. Its error quotes nothing but the condition.
func (c *Condition) Stands(facts Facts) (Standing, error) {
	facts.unknown = occasion
	holds, err := c.evaluate(facts.through(shown))
	switch {
	case errors.Is(err, ErrUnplanned), holds && !c.reads["resource"] && !c.ReadsPlan():
		return Occasional, nil
	case holds:
		return Holds, nil
	case c.turnsOnSensitive(facts):
		return Hidden, nil
	case err == nil:
		return Clear, nil
	}
	key, missing := strings.CutPrefix(err.Error(), "no such key: ")
	if missing && c.Mentions(key) {
		return Clear, err
	}
	return Clear, errors.New("it fails on a value")
}

func (c *Condition) turnsOnSensitive(facts Facts) bool {
	hasSensitive := func(object resource.Object) bool { return marks(object.Sensitive) }
	if !c.Mentions("objects") || !slices.ContainsFunc(facts.plan.Objects, hasSensitive) {
		return false
	}
	_, doubt := c.evaluate(facts.through(veiled))
	if !errors.Is(doubt, ErrUnplanned) {
		return false
	}
	// One that only asks whether such a value is there has had its answer.
	there, _ := c.evaluate(facts.through(unreadable))
	return !there
}
