package request

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// output returns the value that an input takes from a source, or nil, and the output's name as the source spells it.
// A sensitive one passes only between the members of one stack, which have one owner, and only to an input that is
// sealed.
func (d *drafter) output(
	ctx context.Context, input *blueprint.Variable, source *resource.Resource, typed string,
) (value any, key string, _ error) {
	plain := d.Order.Place.Ahead[source.Name].over(source.Outputs)
	key = spelt(typed, slices.Sorted(maps.Keys(plain)))
	sibling := source.IsMember() && source.Stack == d.Wanted.Stack
	if plain[key] != nil || !sibling || input == nil || !input.Sensitive {
		return plain[key], key, nil
	}
	outputs, err := d.Secrets.Outputs(ctx, d.tx.Queries, source)
	secrets := outputs.Sensitive()
	key = spelt(typed, slices.Sorted(maps.Keys(secrets)))
	return secrets[key], key, err
}

// veiled stands for a secret that has moved. It is mixed with the one before, so no list of guesses finds either.
func veiled(before, after any) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(resource.JSONText([]any{before, after}))))
}
