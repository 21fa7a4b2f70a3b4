// Package call carries the call of a method as JSON. A worker's calls reach the API this way, and errands a worker.
//
// Each method takes a context and plain data. It returns an error, perhaps after one result.
package call

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/bounded"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

// maxValues has room for a plan of 10,000 objects. A state is one value, whatever its size.
const maxValues = 4_000_000 // Limit: values in a call of a pool's worker.

// Reply is what a method has returned. It may have a result beside a failure.
type Reply struct {
	Result  json.RawMessage `json:",omitempty"`
	Failure *Failure        `json:",omitempty"`
}

// Failure keeps of an error all that its receiver acts on. The words of an unclassified one can name hosts and users,
// so they stay behind.
type Failure struct {
	Fault     work.Fault      `json:",omitempty"`
	Cause     *resource.Error `json:",omitempty"`
	Temporary bool            `json:",omitempty"`
}

// errUnclassified stands for the error that has stayed behind.
var errUnclassified = errors.New("the other side met an unexpected fault, which its log has")

func failureOf(err error) *Failure {
	if err == nil {
		return nil
	}
	failure := new(Failure)
	failure.Fault, _ = errors.AsType[work.Fault](err)
	failure.Cause, _ = errors.AsType[*resource.Error](err)
	failure.Temporary = failure.Cause != nil && failure.Cause.Temporary
	return failure
}

func (f *Failure) err() error {
	switch {
	case f == nil:
		return nil
	case f.Cause == nil && f.Fault == "":
		return errUnclassified
	case f.Cause == nil:
		return f.Fault
	}
	f.Cause.Temporary = f.Temporary
	if f.Fault == "" {
		return f.Cause
	}
	return errors.Join(f.Fault, f.Cause)
}

// Open stores the result in what result points to, if there are both, and returns the method's error.
func (r Reply) Open(result any) error {
	if r.Result != nil && result != nil {
		if err := exact.Unmarshal(r.Result, result); err != nil {
			return fmt.Errorf("reading a reply: %w", err)
		}
	}
	return r.Failure.err()
}

// Answer calls a method of the interface T, with a JSON list of its arguments. No other method of the target can be
// reached. The error is that of the reply, whole, for the log.
func Answer[T any](ctx context.Context, target T, name string, arguments []byte) (Reply, error) {
	method := reflect.ValueOf(&target).Elem().MethodByName(name)
	in, err := argumentsOf(method, name, arguments)
	if err != nil {
		return Reply{Failure: failureOf(err)}, err
	}
	out := method.Call(append([]reflect.Value{reflect.ValueOf(ctx)}, in...))
	err, _ = out[len(out)-1].Interface().(error)
	var result []byte
	if len(out) > 1 {
		var unwritable error
		result, unwritable = json.Marshal(out[0].Interface())
		err = errors.Join(err, unwritable)
	}
	return Reply{Result: result, Failure: failureOf(err)}, err
}

func argumentsOf(method reflect.Value, name string, arguments []byte) ([]reflect.Value, error) {
	const hint = "Run the same release of Rigger as the API and as each worker."
	if !method.IsValid() {
		return nil, resource.Errorf(resource.CodeNotFound, "There is no call %.80q.", name).WithHint(hint)
	}
	if err := bounded.JSON(arguments, maxValues); err != nil {
		return nil, resource.Errorf(resource.CodeInvalid, "The call of %s %v.", name, err)
	}
	var values []reflect.Value
	var pointers []any
	for i := 1; i < method.Type().NumIn(); i++ {
		pointer := reflect.New(method.Type().In(i))
		values, pointers = append(values, pointer.Elem()), append(pointers, pointer.Interface())
	}
	err := exact.Unmarshal(arguments, &pointers)
	if err != nil || len(pointers) != len(values) {
		return nil, resource.Errorf(resource.CodeInvalid, "These are not the arguments of %s.", name).WithHint(hint)
	}
	return values, nil
}

// Arguments returns the list that Answer takes.
func Arguments(arguments ...any) ([]byte, error) {
	return json.Marshal(append([]any{}, arguments...))
}
