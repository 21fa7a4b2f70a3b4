package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

var (
	anyType  = reflect.TypeFor[any]()
	timeType = reflect.TypeFor[time.Time]()
)

// staysBehind are the fields that JSON leaves out of a message, with the reason why the other side does not miss them.
var staysBehind = map[string]string{
	"resource.Spec.Secrets":     "a Revision has the inputs in the clear",
	"resource.Run.URL":          "only pages show it",
	"resource.Run.Pool":         "only pages show it",
	"resource.Run.Stranded":     "only pages show it",
	"resource.Run.Approvers":    "only pages show it",
	"resource.Run.Undone":       "only Control sets and reads it",
	"resource.Caller.Until":     "it is not stored with a run either",
	"resource.Caller.Direct":    "it is not stored with a run either",
	"resource.Caller.TokenID":   "it is not stored with a run either",
	"resource.Error.Temporary":  "an error in a message has ended something",
	"resource.Plan.Withdrawn":   "a Proposal spells it out",
	"resource.Plan.Objects":     "a Proposal spells it out",
	"resource.Plan.Scans":       "a Proposal spells it out",
	"resource.Error.Recorded":   "only the API writes to the audit record",
	"resource.Plan.Uses":        "a Proposal spells it out",
	"resource.Invocation.Whole": "a Proposal spells it out",
}

// messages returns the type of each argument and result of the interfaces, but for the context and the error.
func messages(t *testing.T) (types []reflect.Type) {
	for _, port := range []reflect.Type{reflect.TypeFor[Control](), reflect.TypeFor[Errands]()} {
		for method := range port.Methods() {
			in, out := slices.Collect(method.Type.Ins()), slices.Collect(method.Type.Outs())
			require.Equal(t, reflect.TypeFor[context.Context](), in[0], method.Name)
			require.Equal(t, reflect.TypeFor[error](), out[len(out)-1], method.Name)
			types = slices.Concat(types, in[1:], out[:len(out)-1])
		}
	}
	return types
}

// lost adds to found each field under a type that JSON cannot carry.
func lost(of reflect.Type, name string, seen map[reflect.Type]bool, found map[string]bool) {
	if of == anyType || of == timeType || seen[of] {
		return
	}
	switch of.Kind() {
	case reflect.Chan, reflect.Func, reflect.Interface, reflect.UnsafePointer:
		found[name] = true
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		lost(of.Elem(), name, seen, found)
	case reflect.Struct:
		seen[of] = true
		for field := range of.Fields() {
			name := of.String() + "." + field.Name
			if !field.IsExported() || field.Tag.Get("json") == "-" {
				found[name] = true
			} else {
				lost(field.Type, name, seen, found)
			}
		}
	}
}

func TestOnlyPlainDataCrossesTheInterfaces(t *testing.T) {
	seen, found := map[reflect.Type]bool{}, map[string]bool{}
	for _, message := range messages(t) {
		lost(message, message.String(), seen, found)
	}
	require.Equal(t, slices.Sorted(maps.Keys(staysBehind)), slices.Sorted(maps.Keys(found)))
}

// fill gives a value random content. A list, a map or a pointer is nil now and then, and always from some depth on.
func fill(r *rand.Rand, v reflect.Value, depth int) {
	text := fmt.Sprintf("é<%d>", r.IntN(1000))
	absent := depth > 8 || r.IntN(5) == 0
	switch {
	case v.Type() == timeType:
		v.Set(reflect.ValueOf(time.UnixMicro(r.Int64N(1 << 52)).UTC()))
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes([]byte("[9007199254740993]"))
	case v.Type() == anyType:
		values := []any{text, true, json.Number("9007199254740993"), []any{text, nil}, map[string]any{text: []any{}}}
		v.Set(reflect.ValueOf(values[r.IntN(len(values))]))
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Bool:
		v.SetBool(r.IntN(2) == 0)
	case v.CanInt():
		v.SetInt(r.Int64())
	case v.CanUint():
		v.SetUint(r.Uint64())
	case v.CanFloat():
		v.SetFloat(r.Float64())
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if field.Tag.Get("json") != "-" {
				fill(r, value, depth+1)
			}
		}
	case absent:
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(r, v.Elem(), depth+1)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(r, v.Index(0), depth+1)
	case v.Kind() == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(r, key, depth+1)
		fill(r, value, depth+1)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	}
}

func send(t *testing.T, message, received any) {
	t.Helper()
	text, err := json.Marshal(message)
	require.NoError(t, err)
	require.NoError(t, exact.Unmarshal(text, received))
}

func TestEveryMessageSurvivesJSON(t *testing.T) {
	for _, message := range messages(t) {
		for seed := range uint64(20) {
			sent, received := reflect.New(message), reflect.New(message)
			fill(rand.New(rand.NewPCG(seed, 0)), sent.Elem(), 0)
			send(t, sent.Interface(), received.Interface())
			require.Equal(t, sent.Interface(), received.Interface(), "%s with seed %d", message, seed)
		}
	}
}

func TestTheGateGetsTheWholePlan(t *testing.T) {
	object := resource.Object{Address: "nimbus_vm.this", After: attributes{"password": "secret"}}
	plan := &resource.Plan{
		Add: 1, Withdrawn: []string{"url"}, Objects: []resource.Object{object}, Uses: []resource.Use{{CloudID: "vm-2"}},
		Actions: []resource.Invocation{{Address: "action.a"}, {Address: "action.b", Whole: &object}},
	}
	var received work.Proposal
	send(t, work.Propose(plan), &received)
	require.Equal(t, plan, received.Whole())
}
