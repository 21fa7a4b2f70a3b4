package blueprint

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/bounded"
	"github.com/rigger/rigger/internal/resource"
)

// Member is one resource that a stack asks for.
type Member struct {
	// Key is its name in the manifest, and Name that of the resource.
	Key, Name string
	// Blueprint is the name of the version that Digest pins.
	Blueprint, Digest string
	// Inputs is the whole set, sensitive ones too, in their stored form. It has none of those in References.
	Inputs map[string]any
	// Reads holds, by input, the stack's inputs that its value is made from.
	Reads map[string][]string
	// References holds, by input, the outputs of other members that are present.
	References map[string]Source
	// After holds the keys of the present members that it follows, those of References too, sorted.
	After []string
	// Line is where the manifest has it.
	Line int
}

// Listed returns the member as its stack lists it before it is made.
func (m Member) Listed() resource.Member {
	return resource.Member{Member: m.Key, Name: m.Name, Blueprint: m.Blueprint, After: m.After, Status: resource.Pending}
}

// MadeFrom returns the member's inputs that read any of some inputs of its stack.
func (m Member) MadeFrom(inputs []string) (made []string) {
	for _, name := range slices.Sorted(maps.Keys(m.Reads)) {
		if slices.ContainsFunc(m.Reads[name], func(read string) bool { return slices.Contains(inputs, read) }) {
			made = append(made, name)
		}
	}
	return made
}

// Label names the member in a refusal, with its place in the manifest.
func (m Member) Label() string { return fmt.Sprintf("%s (%s, line %d)", m.Key, ManifestFile, m.Line) }

// MemberName returns the name of the resource that is a stack's member.
func MemberName(stack, key string) string { return stack + "-" + key }

// Expand returns the members that a stack has with some inputs, each after those that it follows. Of facts it reads
// the name, the environment and the region, and the rest only for the placeholders in the stack's defaults.
//
// It holds each member's name and inputs against the member's own blueprint, as far as that needs no references. A
// refusal blames the stack's name or input, names the manifest's line, and never quotes a sensitive value.
func (b *Blueprint) Expand(facts Reserved, inputs map[string]any) ([]Member, error) {
	return b.expand(facts, inputs, nil)
}

// ExpandPlain is Expand for a caller who has no sensitive inputs. It returns the same members, without the inputs that
// are made from those.
func (b *Blueprint) ExpandPlain(facts Reserved, plain map[string]any) ([]Member, error) {
	var unknown []string
	for _, v := range b.Variables {
		if v.Sensitive {
			unknown = append(unknown, v.Name)
		}
	}
	return b.expand(facts, plain, unknown)
}

// readPartly is read, where the values of some inputs are not known.
func (b *Blueprint) readPartly(
	inputs map[string]any, unknown []string,
) (clean map[string]any, values map[string]cty.Value, found problems) {
	clean, values, found = b.read(inputs)
	for i := 0; values != nil && i < len(unknown); i++ {
		values[unknown[i]] = cty.DynamicVal
		found = slices.DeleteFunc(found, func(p problem) bool { return p.refusal.Field == field(unknown[i]) })
	}
	return clean, values, found
}

func (b *Blueprint) expand(facts Reserved, inputs map[string]any, unknown []string) ([]Member, error) {
	given, values, found := b.readPartly(inputs, unknown)
	if len(found) > 0 {
		return nil, found
	}
	for _, v := range slices.Concat(b.Variables, b.closed) {
		_, isGiven := given[v.Name]
		if v.preset && !isGiven {
			values[v.Name] = v.typed(b.fill(v.Default, facts))
		}
	}
	x := b.newExpansion(values, cty.StringVal(facts.Name), cty.StringVal(facts.Environment), cty.StringVal(facts.Region))
	var members []Member
	for _, m := range b.members {
		present, err := x.isPresent(m)
		if err != nil {
			return nil, err
		}
		if !present {
			continue
		}
		expanded, err := x.member(m, facts)
		if err != nil {
			return nil, err
		}
		members = append(members, expanded)
	}
	return members, nil
}

// typed returns a stored value as the module sees it, or unknown if it does not fit.
func (v *Variable) typed(stored any) cty.Value {
	value, err := toCty(stored)
	if err == nil {
		value, err = v.complete(value)
	}
	if err != nil {
		return cty.DynamicVal
	}
	return value
}

// expansion is the working out of one stack's members, in their order.
type expansion struct {
	evaluation
	stack   *Blueprint
	present map[string]bool
}

func (b *Blueprint) newExpansion(inputs map[string]cty.Value, name, environment, region cty.Value) *expansion {
	x := &expansion{stack: b, present: map[string]bool{}}
	x.scope = &hcl.EvalContext{Functions: functions, Variables: map[string]cty.Value{
		nameInputs: cty.ObjectVal(inputs), nameName: name, nameEnvironment: environment, nameRegion: region,
	}}
	return x
}

// isPresent decides on a member. One whose condition is not known counts as present.
func (x *expansion) isPresent(m *member) (bool, error) {
	x.present[m.key] = true
	if m.when == nil {
		return true, nil
	}
	worked, err := x.of(m.when)
	if err != nil {
		return false, x.refuse(m, m.when, err)
	}
	if !worked.value.IsWhollyKnown() {
		if !fits(worked.value, &Variable{ctyType: cty.Bool}) {
			return false, x.refuse(m, m.when, resource.Invalid("", "The condition must be true or false."))
		}
		return true, nil
	}
	truth, err := normaliser{input: "when"}.value(worked.plain, cty.Bool, place{path: "when"})
	if err != nil {
		return false, x.refuse(m, m.when, resource.Invalid("", "The condition must be true or false."))
	}
	x.present[m.key] = truth == true
	return x.present[m.key], nil
}

func (x *expansion) member(m *member, facts Reserved) (Member, error) {
	expanded := Member{
		Key: m.key, Name: MemberName(facts.Name, m.key), Blueprint: m.pin.Name, Digest: m.pin.Digest, Line: m.line,
		Reads: map[string][]string{}, References: map[string]Source{},
	}
	for name, f := range m.inputs {
		expanded.Reads[name] = f.uses()
	}
	for name, reference := range m.references {
		if x.present[reference.Member] {
			expanded.References[name] = reference.Source
		}
	}
	for _, key := range m.after {
		if x.present[key] {
			expanded.After = append(expanded.After, key)
		}
	}
	inputs, values, err := x.inputsOf(m)
	if err != nil {
		return Member{}, err
	}
	expanded.Inputs = inputs
	facts.Name = expanded.Name
	return expanded, x.checkName(m, facts, inputs, values)
}

// inputsOf returns a member's inputs, without those that are not known yet, and the value of each of its variables.
func (x *expansion) inputsOf(m *member) (map[string]any, map[string]cty.Value, error) {
	typed := map[string]any{}
	var unknown []string
	for name, reference := range m.references {
		if x.present[reference.Member] {
			unknown = append(unknown, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.inputs)) {
		f, v := m.inputs[name], m.pin.Variable(name)
		secret := x.stack.secretIn(f)
		if secret != "" && !v.Sensitive {
			return nil, nil, x.refuse(m, f, resource.Invalid("", "%s is sensitive, and %s is not.", secret, name))
		}
		worked, err := x.of(f)
		switch {
		case err != nil && secret != "":
			return nil, nil, x.refuse(m, f, resource.Invalid("", "The value of %s cannot be worked out.", name))
		case err != nil:
			return nil, nil, x.refuse(m, f, err)
		case !worked.value.IsWhollyKnown() && !fits(worked.value, v):
			return nil, nil, x.refuse(m, f, resource.Invalid("", "The input %s is a %s, which a %s cannot be.",
				name, v.Type, worked.value.Type().FriendlyName()))
		case !worked.value.IsWhollyKnown():
			unknown = append(unknown, name)
		case worked.plain != nil:
			typed[name] = worked.plain
		}
	}
	clean, values, found := m.pin.readPartly(typed, unknown)
	if values != nil {
		found = m.pin.runValidations(values, found)
	}
	if len(found) > 0 {
		name := strings.TrimPrefix(found[0].refusal.Field, field(""))
		return nil, nil, x.refuse(m, m.inputs[name], found[0].refusal)
	}
	return clean, values, nil
}

// fits reports whether a value that is not wholly known could be a variable's.
func fits(value cty.Value, v *Variable) bool {
	_, err := v.complete(value)
	return err == nil
}

// secretIn returns a sensitive input that a formula reads, or "".
func (b *Blueprint) secretIn(f *formula) string {
	for _, name := range f.uses() {
		if b.Variable(name) != nil && b.Variable(name).Sensitive {
			return name
		}
	}
	return ""
}

// refuse lays a member's refusal at the first of the stack's inputs that the formula, which may be nil, reads.
func (x *expansion) refuse(m *member, f *formula, err error) error {
	cause, line, blamed := refusalOf(err), m.line, "inputs"
	if f != nil {
		line = f.line
		asked := slices.DeleteFunc(f.uses(), func(name string) bool { return x.stack.Variable(name) == nil })
		if len(asked) > 0 {
			blamed = field(asked[0])
		}
	}
	return memberError{line, m.key, cause, blamed}
}

// memberError is a refusal of what a stack would give one member.
type memberError struct {
	line   int
	key    string
	cause  *resource.Error
	blamed string
}

func (e memberError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the refusal as a requester reads it.
func (e memberError) Unwrap() error {
	return resource.Invalid(e.blamed, "The member %s (%s, line %d) is refused. %s",
		e.key, ManifestFile, e.line, e.cause.Message).WithHint("%s", e.cause.Hint)
}

// checkName refuses a stack's name that gives a member one which is too long, or which its module would refuse. facts
// are the member's.
func (x *expansion) checkName(m *member, facts Reserved, given map[string]any, values map[string]cty.Value) error {
	excess := len(facts.Name) - resource.MaxName
	if excess > 0 {
		return memberError{m.line, m.key, resource.Invalid("", "Its name, %s, has %d characters; the limit is %d.",
			facts.Name, len(facts.Name), resource.MaxName).WithHint("Shorten the stack's name by %d.", excess), "name"}
	}
	if m.pin.Reserves(NameVariable) {
		values[NameVariable] = cty.StringVal(facts.Name)
	}
	rules := slices.Clone(m.pin.naming)
	for _, v := range slices.Concat(m.pin.Variables, m.pin.closed) {
		_, isGiven := given[v.Name]
		_, isReferred := m.references[v.Name]
		if v.preset && !isGiven && !isReferred && dependsOnNameAlone(v.Default) {
			values[v.Name] = v.typed(m.pin.fill(v.Default, facts))
		}
		// Each held while the name was unknown, so one that fails now does so by the name.
		if v.preset || m.pin.Variable(v.Name) != nil {
			rules = append(rules, v.validations...)
		}
	}
	work, scope := new(bounded.Work), newScope(values)
	for _, rule := range rules {
		if rule.broken(work, scope) {
			reason := rule.reason(work, newScope(m.pin.public(values)))
			return memberError{m.line, m.key, resource.Invalid("", "%s does not take the name %s. %s",
				m.pin.Name, facts.Name, reason).WithHint("Choose another name for the stack."), "name"}
		}
	}
	return nil
}

// dependsOnNameAlone reports whether ${rigger.name} is the only placeholder in a value of the manifest.
func dependsOnNameAlone(preset any) bool {
	text, _ := json.Marshal(preset) // It is in its stored form.
	found := placeholder.FindAllStringSubmatch(string(text), -1)
	return found != nil && !slices.ContainsFunc(found, func(match []string) bool { return match[1] != NameVariable })
}
