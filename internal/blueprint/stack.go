package blueprint

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/yaml"
)

// MaxMembers bounds a stack.
const MaxMembers = 50 // Limit: members of a stack. None of them is itself a stack.

// MemberSpec is what the manifest says of one member.
type MemberSpec struct {
	// Blueprint is the name of the member's blueprint, and the only required key.
	Blueprint string `yaml:"blueprint"`
	// Version is the label or digest of the version to pin, by default the one that is current at publishing.
	Version string `yaml:"version"`
	// Inputs are the member's. A text may hold ${inputs.NAME}, ${name}, ${environment} and ${region}.
	Inputs map[string]yaml.Node `yaml:"inputs"`
	// References gives an input the output of another member, as MEMBER.OUTPUT.
	References map[string]string `yaml:"references"`
	// When makes the member optional. It exists while this is true.
	When yaml.Node `yaml:"when"`
	// After lists further members that must be made before it, and destroyed after it.
	After []string `yaml:"after"`
}

// Finder returns the version of a blueprint that a member asks for, which is the current one for "", and its label.
type Finder func(name, version string) (found *Blueprint, label string, _ error)

// Source is an output of a member.
type Source struct{ Member, Output string }

// member is a MemberSpec that has been read, with the version that it is pinned to.
type member struct {
	key   string
	line  int
	spec  MemberSpec
	node  *yaml.Node
	pin   *Blueprint
	label string
	// inputs and references are keyed by the variable, as its module spells it.
	inputs     map[string]*formula
	references map[string]reference
	when       *formula
	// after holds the keys of all that it follows, sorted.
	after []string
}

type reference struct {
	Source
	line int
}

// IsStack reports whether the blueprint has members in place of a module.
func (b *Blueprint) IsStack() bool { return len(b.members) > 0 }

// Members describes a stack's members, each after those that it follows.
func (b *Blueprint) Members() (members []resource.MemberInfo) {
	for _, m := range b.members {
		members = append(members, m.info())
	}
	return members
}

// SureMembers names the members that a stack has whatever its inputs are. It does not work out theirs.
func (b *Blueprint) SureMembers(stack string) (members []Member) {
	for _, m := range b.members {
		if m.when == nil {
			members = append(members, Member{Key: m.key, Name: MemberName(stack, m.key), Line: m.line})
		}
	}
	return members
}

// Member describes the member with a key. It is nil if there is none.
func (b *Blueprint) Member(key string) *resource.MemberInfo {
	if b.member(key) == nil {
		return nil
	}
	return new(b.member(key).info())
}

func (m *member) info() resource.MemberInfo {
	return resource.MemberInfo{
		Name: m.key, Blueprint: m.pin.Name, Digest: m.pin.Digest,
		Version: cmp.Or(m.label, resource.ShortDigest(m.pin.Digest)), After: m.after, Optional: m.when != nil,
	}
}

func (b *Blueprint) member(key string) *member {
	at := slices.IndexFunc(b.members, func(m *member) bool { return m.key == key })
	if at < 0 {
		return nil
	}
	return b.members[at]
}

// DeclaresMembers reports whether a manifest is a stack's.
func DeclaresMembers(manifest []byte) bool {
	documents, err := yaml.Documents(manifest)
	return err == nil && len(documents) > 0 && !childOf(documents[0].Content[0], "members").IsZero()
}

// pinner gives a member its version: that which a Finder offers to a new stack, or that which a stored one has.
type pinner func(*member) error

// readStack does for a stack what reading the module does for another blueprint.
func (b *Blueprint) readStack(pin pinner, limits *admission) error {
	root := rootOf(b.manifestText)
	if err := limits.stack(b, root); err != nil {
		return err
	}
	if err := b.listMembers(root); err != nil {
		return err
	}
	for _, m := range b.members {
		if err := pin(m); err != nil {
			return err
		}
		if m.pin.NeedsCloud() {
			b.setup.use(m.pin.Vendor().Provider())
		}
	}
	for _, m := range b.members {
		if err := cmp.Or(m.readInputs(limits), b.readOrder(m)); err != nil {
			return err
		}
	}
	if err := cmp.Or(b.declareInputs(root, limits), b.readOutputs(root)); err != nil {
		return err
	}
	return b.sortMembers()
}

func (b *Blueprint) listMembers(root *yaml.Node) error {
	for pair := range slices.Chunk(childOf(root, "members").Content, 2) {
		written, line := pair[0].Value, pair[0].Line
		key, err := resource.ParseName(written)
		switch {
		// The shortest name of a stack adds a letter and a hyphen.
		case err != nil || len(key) > resource.MaxName-2:
			return manifestError(line, "The key %.80q cannot be part of a member's name, which is STACK-KEY.", written).
				WithHint("Use a short word of letters (a-z) and digits, with single hyphens between them.")
		case b.member(key) != nil:
			return manifestError(line, "There are two members named %s.", key)
		}
		b.members = append(b.members, &member{key: key, line: line, spec: b.Manifest.Members[written], node: pair[1]})
	}
	if b.members == nil {
		return manifestError(lineOf(root, "members"), "A stack needs at least one member.")
	}
	return nil
}

// lineOf returns the line of a path beneath the member.
func (m *member) lineOf(path ...string) int {
	if childOf(m.node, path[0]).IsZero() {
		return m.line
	}
	return lineOf(m.node, path...)
}

func (m *member) readInputs(limits *admission) (err error) {
	m.inputs = map[string]*formula{}
	for _, written := range slices.Sorted(maps.Keys(m.spec.Inputs)) {
		node, line := m.spec.Inputs[written], m.lineOf("inputs", written)
		name, err := m.freeInput(written, line)
		if err != nil {
			return err
		}
		m.inputs[name], err = readFormula(&node, line, limits)
		if err != nil {
			return err
		}
	}
	if !m.spec.When.IsZero() {
		m.when, err = readFormula(&m.spec.When, m.lineOf("when"), limits)
	}
	return err
}

// freeInput returns the name of a member's input that nothing has given a value yet.
func (m *member) freeInput(written string, line int) (string, error) {
	name := spelt(written, m.pin.InputNames())
	_, referred := m.references[name]
	switch {
	case m.pin.Variable(name) == nil:
		return "", atLine(line, m.pin.unknownInput(name))
	case m.inputs[name] != nil || referred:
		return "", manifestError(line, "The input %s of %s is given twice.", name, m.key)
	}
	return name, nil
}

// readOrder reads a member's references and after.
func (b *Blueprint) readOrder(m *member) error {
	m.references = map[string]reference{}
	for _, written := range slices.Sorted(maps.Keys(m.spec.References)) {
		line := m.lineOf("references", written)
		name, err := m.freeInput(written, line)
		if err != nil {
			return err
		}
		source, err := b.readSource(m.spec.References[written], line)
		if err != nil {
			return err
		}
		m.references[name], m.after = reference{source, line}, append(m.after, source.Member)
	}
	for _, written := range m.spec.After {
		other, err := b.memberNamed(written, m.lineOf("after", written))
		if err != nil {
			return err
		}
		m.after = append(m.after, other.key)
	}
	m.after = slices.Compact(slices.Sorted(slices.Values(m.after)))
	return nil
}

func (b *Blueprint) memberNamed(written string, line int) (*member, error) {
	key := resource.Fold(written)
	if b.member(key) != nil {
		return b.member(key), nil
	}
	var keys []string
	for _, m := range b.members {
		keys = append(keys, m.key)
	}
	return nil, suggest(manifestError(line, "The stack has no member %.80q.", key), key, keys)
}

func (b *Blueprint) readSource(written string, line int) (Source, error) {
	key, output, dotted := strings.Cut(written, ".")
	if !dotted || strings.Contains(written, "${") {
		return Source{}, manifestError(line, "%.80q does not name a member's output.", written).
			WithHint("Write MEMBER.OUTPUT, such as db.host.")
	}
	m, err := b.memberNamed(key, line)
	if err != nil {
		return Source{}, err
	}
	var names []string
	for _, offered := range m.pin.Outputs {
		names = append(names, offered.Name)
	}
	output = spelt(output, names)
	if !slices.Contains(names, output) {
		refusal := manifestError(line, "The member %s (%s) has no output %.80q.", m.key, m.pin.Name, output)
		return Source{}, suggest(refusal, output, names)
	}
	return Source{m.key, output}, nil
}

func (b *Blueprint) readOutputs(root *yaml.Node) error {
	for pair := range slices.Chunk(childOf(root, "outputs").Content, 2) {
		name, line := pair[0].Value, pair[0].Line
		source, err := b.readSource(b.Manifest.Outputs[name], line)
		if err != nil {
			return err
		}
		output := *b.member(source.Member).pin.Output(source.Output)
		output.Name, output.Source = name, source
		b.Outputs = append(b.Outputs, output)
	}
	return nil
}

// sortMembers puts each member after those that it follows, and otherwise keeps the manifest's order.
func (b *Blueprint) sortMembers() error {
	var sorted []*member
	var visit func(m *member, path []string) error
	visit = func(m *member, path []string) error {
		start := slices.Index(path, m.key)
		switch {
		case start >= 0:
			last := b.member(path[len(path)-1])
			return manifestError(last.lineOfTie(m.key), "The members form a cycle: %s.",
				strings.Join(append(path[start:], m.key), " needs ")).
				WithHint("Remove one of those references, or one entry of after.")
		case slices.Contains(sorted, m):
			return nil
		}
		for _, key := range m.after {
			if err := visit(b.member(key), append(slices.Clip(path), m.key)); err != nil {
				return err
			}
		}
		sorted = append(sorted, m)
		return nil
	}
	for _, m := range b.members {
		if err := visit(m, nil); err != nil {
			return err
		}
	}
	b.members = sorted
	return nil
}

// lineOfTie returns the line that makes the member follow another.
func (m *member) lineOfTie(key string) int {
	for _, name := range slices.Sorted(maps.Keys(m.references)) {
		if m.references[name].Member == key {
			return m.references[name].line
		}
	}
	return m.lineOf("after")
}

// childOf returns the value of a mapping's key, with an alias followed. It is zero if there is none.
func childOf(node *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(node.Content, 2) {
		if node.Kind == yaml.MappingNode && pair[0].Value == key {
			return cmp.Or(pair[1].Alias, pair[1])
		}
	}
	return &yaml.Node{}
}

// spelt returns a name as a module spells it, in whichever case it was typed.
func spelt(typed string, names []string) string {
	typed = strings.TrimSpace(typed)
	at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, typed) })
	if at < 0 || slices.Contains(names, typed) {
		return typed
	}
	return names[at]
}

// atLine makes a refusal the manifest's. Any other error stays as it is.
func atLine(line int, err error) error {
	refusals := Problems(err)
	if len(refusals) == 0 {
		return err
	}
	return manifestError(line, "%s", refusals[0].Message).WithHint("%s", refusals[0].Hint)
}
