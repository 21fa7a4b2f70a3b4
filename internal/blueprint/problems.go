package blueprint

import (
	"errors"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// problem is the refusal of one input.
type problem struct {
	refusal *resource.Error
	// reason is the message without the input's name and value, which a form shows already. It may be empty.
	reason string
}

// problems holds the first refusal of each bad input. As an error it is the first of them all.
type problems []problem

func (p problems) Error() string { return p[0].refusal.Error() }

func (p problems) Unwrap() error { return p[0].refusal }

func (p problems) blame(input string) bool {
	return slices.ContainsFunc(p, func(known problem) bool { return known.refusal.Field == field(input) })
}

func (p *problems) add(err error) {
	*p = append(*p, problem{refusal: refusalOf(err)})
}

// refusalOf returns the Error in the chain of err, or else one that blames the inputs.
func refusalOf(err error) *resource.Error {
	refusal, ok := errors.AsType[*resource.Error](err)
	if !ok {
		return resource.Invalid("inputs", "%v", err)
	}
	return refusal
}

// Problems returns every refusal that err stands for, worded to be shown at a form's field: one for each bad input if
// err comes from Validate, Merge or Revise, else the one Error in its chain, else none.
func Problems(err error) []*resource.Error {
	all, ok := errors.AsType[problems](err)
	if !ok {
		if refusal, ok := errors.AsType[*resource.Error](err); ok {
			return []*resource.Error{refusal}
		}
		return nil
	}
	refusals := make([]*resource.Error, len(all))
	for i, p := range all {
		refusals[i] = new(*p.refusal)
		named := "The input " + strings.TrimPrefix(p.refusal.Field, field("")) + " "
		if p.reason != "" {
			refusals[i].Message = p.reason
		} else if rest, ok := strings.CutPrefix(p.refusal.Message, named); ok {
			refusals[i].Message = "This " + rest
		}
	}
	return refusals
}
