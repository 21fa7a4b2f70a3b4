package generate

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// A schema does not say which arguments conflict, what their defaults are, or which zeros are out of range. So each
// object's code is found by trial: the provider validates and plans it, and a change stays if it makes that go better.

// trial is the search for one object's code.
type trial struct {
	reader      cloud.Reader
	conventions *cloud.Conventions
	objectType  string
	prior       *cloud.Imported
	body        body
	// ignored names further arguments for ignore_changes.
	ignored []string
	// now is how the code fares as it stands, and err ends the search.
	now outcome
	err error
}

// outcome is what the provider makes of some code.
type outcome struct {
	invalid, unplannable []cloud.Complaint
	// changed names the arguments that a plan would change.
	changed []string
	// unset names those in which it would only turn a zero, a false or an empty value into none. Some types of a provider
	// tell the two apart, and others hand back either, so these are avoided but rule no code out.
	unset []string
}

func (o outcome) compare(other outcome) int {
	return cmp.Or(len(o.invalid)-len(other.invalid), len(o.unplannable)-len(other.unplannable),
		len(o.changed)-len(other.changed), len(o.unset)-len(other.unset))
}

// differs reports whether the plan would leave an argument other than it is.
func (o outcome) differs(name string) bool {
	return slices.Contains(o.changed, name) || slices.Contains(o.unset, name)
}

// settle returns nil once the code plans empty with as little in it as can be.
func (t *trial) settle(ctx context.Context) error {
	t.now = t.try(ctx)
	for better := true; better && t.err == nil && t.now.compare(outcome{}) > 0; {
		better = t.improve(ctx)
	}
	for _, name := range t.now.changed {
		// The import did not read it, so nothing says that the provider's default is the truth.
		if value := t.prior.Values[name]; value == nil || value == "" {
			t.ignored = append(t.ignored, name)
		}
	}
	t.now = t.try(ctx)
	switch complaints := slices.Concat(t.now.invalid, t.now.unplannable); {
	case t.err != nil:
		return t.err
	case len(complaints) > 0:
		complaint := strings.Join(strings.Fields(complaints[0].Text), " ")
		return resource.Errorf(resource.CodeNotAdoptable, "The provider accepts no code for it: %.300s", complaint)
	case len(t.now.changed) > 0:
		changed := strings.Join(t.now.changed, ", ")
		return resource.Errorf(resource.CodeNotAdoptable, "With any code, the provider would change its %s.", changed)
	}
	t.shorten(ctx, t.body, true)
	t.encodeJSON(ctx)
	return t.err
}

// ignoring returns the arguments for ignore_changes.
func (t *trial) ignoring() []string {
	names := slices.Clone(t.ignored)
	for _, s := range t.body {
		if s.withheld() {
			names = append(names, s.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (t *trial) try(ctx context.Context) (o outcome) {
	if t.err != nil {
		return t.now
	}
	config, proposed := t.body.config(false), t.body.config(true)
	o.invalid, t.err = t.reader.Validate(ctx, t.objectType, config)
	if len(o.invalid) > 0 || t.err != nil {
		return o
	}
	ignored := t.ignoring()
	for _, name := range ignored {
		config[name], proposed[name] = t.prior.Values[name], t.prior.Values[name]
	}
	var planned map[string]any
	planned, o.unplannable, t.err = t.reader.Plan(ctx, t.objectType, t.prior, proposed, config)
	if len(o.unplannable) > 0 {
		return o
	}
	for _, name := range slices.Sorted(maps.Keys(planned)) {
		switch before := t.prior.Values[name]; {
		case slices.Contains(ignored, name), before == nil && t.conventions.Local.MatchString(name):
		case !same(before, planned[name]):
			o.changed = append(o.changed, name)
		default:
			o.unset = append(o.unset, slices.Repeat([]string{name}, unsetIn(before, planned[name]))...)
		}
	}
	return o
}

// unsetIn counts the values of which a plan leaves none. An empty map does not count, since settling puts one in the
// place of absent tags.
func unsetIn(before, after any) (count int) {
	switch before := before.(type) {
	case nil:
		return 0
	case map[string]any:
		entries, known := after.(map[string]any)
		for key, entry := range before {
			if known {
				count += unsetIn(entry, entries[key])
			}
		}
		return count
	case []any:
		items, _ := after.([]any)
		for i := range min(len(before), len(items)) {
			count += unsetIn(before[i], items[i])
		}
	}
	if after == nil {
		return 1
	}
	return count
}

// same takes all spellings of nothing as one, and a value that is not known yet as unchanged: it follows from another.
func same(before, after any) bool {
	switch after := after.(type) {
	case cloud.Unknown:
		return true
	case []any:
		had, _ := before.([]any)
		return slices.EqualFunc(had, after, same)
	case map[string]any:
		had, _ := before.(map[string]any)
		return maps.EqualFunc(had, after, same)
	}
	return reflect.DeepEqual(before, after) || isBlank(before) && isBlank(after)
}

func isBlank(value any) bool {
	items, isList := value.([]any)
	return isList && len(items) == 0 || !isList && cloud.IsZero(value)
}

// attempt switches some settings, and keeps that if the outcome compares at or below a bound.
func (t *trial) attempt(ctx context.Context, switched body, bound int) bool {
	flip := func() {
		for _, s := range switched {
			s.on = !s.on
		}
	}
	flip()
	if next := t.try(ctx); t.err == nil && next.compare(t.now) <= bound {
		t.now = next
		return true
	}
	flip()
	return false
}

var word = regexp.MustCompile(`\w+`)

// improve makes one change that helps, if there is any.
func (t *trial) improve(ctx context.Context) bool {
	blamed := map[string]bool{}
	for _, complaint := range slices.Concat(t.now.invalid, t.now.unplannable) {
		for _, name := range append(word.FindAllString(complaint.Text, -1), complaint.Attribute) {
			blamed[name] = true
		}
	}
	// Blocks that the cloud can work out plan empty without any code, so giving them up is the last resort.
	var moves, lastResorts []body
	suspects := slices.DeleteFunc(t.body.all(), func(s *setting) bool { return !blamed[s.Name] })
	for _, s := range t.body {
		if t.now.differs(s.Name) {
			suspects = append(suspects, body{s}.all()...)
		}
	}
	suspects = slices.DeleteFunc(suspects, func(s *setting) bool {
		return s.on && s.Required || !s.on && s.stoodIn() && s.Type != cty.String
	})
	slices.SortStableFunc(suspects, byWillingness)
	for _, s := range suspects {
		if s.on && s.Computed && s.blocks != nil {
			lastResorts = append(lastResorts, body{s})
		} else {
			moves = append(moves, body{s})
		}
	}
	// Zeros can matter only together, as do the two ports of a rule.
	for _, s := range t.body {
		hasBlame := slices.ContainsFunc(s.all(), func(inner *setting) bool { return blamed[inner.Name] })
		if s.blocks != nil && (t.now.differs(s.Name) || hasBlame) {
			off := slices.DeleteFunc(body{s}.all(), func(inner *setting) bool { return inner.on || inner.stoodIn() })
			withoutTexts := slices.DeleteFunc(slices.Clone(off), func(inner *setting) bool { return inner.value == "" })
			moves = append(moves, withoutTexts, off)
		}
	}
	return slices.ContainsFunc(append(moves, lastResorts...), func(move body) bool { return t.attempt(ctx, move, -1) })
}

// byWillingness orders the settings that could be switched. Of two that conflict, the one that the cloud can work out
// goes first, and then the longer, as name_prefix before name. A placeholder is the last resort.
func byWillingness(a, b *setting) int {
	rank := func(s *setting) int {
		switch {
		case s.on && s.Computed:
			return -len(s.Name)
		case s.on:
			return 1
		case !s.stoodIn() && !cloud.IsZero(s.value):
			return 2
		case !s.stoodIn():
			return 3
		case s.secret:
			return 4
		}
		return 5
	}
	return rank(a) - rank(b)
}

// shorten takes out what only repeats a default. Leaving out what the cloud can work out never changes a plan, so that
// goes only if a new object would get the same value.
func (t *trial) shorten(ctx context.Context, settings body, outermost bool) {
	for _, s := range settings {
		if !s.on {
			continue
		}
		for _, block := range s.blocks {
			t.shorten(ctx, block, false)
		}
		says := s.blocks != nil && slices.ContainsFunc(s.all()[1:], func(inner *setting) bool {
			return inner.on && !cloud.IsZero(inner.value)
		})
		if !s.Required && !says && (!s.Computed || s.blocks != nil || outermost && t.isDefault(ctx, s)) {
			t.attempt(ctx, body{s}, 0)
		}
	}
}

func (t *trial) isDefault(ctx context.Context, s *setting) bool {
	config := t.body.config(false)
	delete(config, s.Name)
	planned, _, err := t.reader.Plan(ctx, t.objectType, nil, config, config)
	return err == nil && reflect.DeepEqual(planned[s.Name], s.value)
}

// encodeJSON has jsonencode write each document that the provider takes for the same in jsonencode's spelling.
func (t *trial) encodeJSON(ctx context.Context) {
	for _, s := range t.body.all() {
		text, _ := s.value.(string)
		start := strings.TrimSpace(text)
		isDocument := (strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")) && json.Valid([]byte(text))
		if !s.on || s.secret || !isDocument {
			continue
		}
		_ = exact.Unmarshal([]byte(text), &s.encoded)
		respelt, _ := json.Marshal(s.encoded)
		s.value = string(respelt)
		if s.value != text && !t.attempt(ctx, nil, 0) {
			s.value, s.encoded = text, nil
		}
	}
}
