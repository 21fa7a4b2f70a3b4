package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/rigger/rigger/client/exact"
)

// Journal hears of a create before the provider does, with the planned values, in which an unknown one is nil. An error
// keeps the create from being made. Terraform gets the reply only once record has returned.
type Journal func(context.Context, Call) (record func(Outcome), err error)

// Outcome is a provider's reply to a create.
type Outcome struct {
	// State is nil if the provider knows of no object.
	State   map[string]any
	Private []byte
	Errors  []string
}

// create has a create written down, makes it, and has its outcome written down before Terraform hears of it.
func (e exchange) create(planned map[string]any) error {
	call := Call{Deed: Create, Type: e.objectType(), Planned: planned}
	call.Account, call.Region = e.placeOf(e.to)
	record, err := e.launch.Journal(e.terraform.Context(), call)
	if err != nil {
		return status.Error(codes.Aborted, "the create could not be written down, so it was not made")
	}
	reply, err := e.pass()
	if err != nil {
		return err
	}
	state, err := valueOf(fieldOf(reply, applyResult))
	if err == nil {
		record(Outcome{State: state, Private: fieldOf(reply, applyPrivate), Errors: errorsIn(reply, applyDiagnostics)})
	}
	return e.answer(reply)
}

// valueOf reads a DynamicValue as a state file would spell it, which takes no schema.
func valueOf(dynamic []byte) (object map[string]any, err error) {
	text := fieldOf(dynamic, valueJSON)
	if len(text) > 0 {
		err = exact.Unmarshal(text, &object)
		return object, err
	}
	packed := fieldOf(dynamic, valuePacked)
	if len(packed) == 0 {
		return nil, nil
	}
	value, err := unpack(msgpack.NewDecoder(bytes.NewReader(packed)))
	object, _ = value.(map[string]any)
	return object, err
}

func unpack(d *msgpack.Decoder) (any, error) {
	code, err := d.PeekCode()
	switch {
	case err != nil:
		return nil, err
	case msgpcode.IsExt(code):
		return nil, d.Skip()
	case msgpcode.IsBin(code):
		text, err := d.DecodeBytes()
		return json.RawMessage(text), err
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		return unpackMap(d)
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		return unpackList(d)
	}
	return d.DecodeInterfaceLoose()
}

func unpackMap(d *msgpack.Decoder) (any, error) {
	size, err := d.DecodeMapLen()
	entries := map[string]any{}
	for ; err == nil && size > 0; size-- {
		var key any
		key, err = unpack(d)
		if err == nil {
			entries[fmt.Sprint(key)], err = unpack(d)
		}
	}
	return entries, err
}

func unpackList(d *msgpack.Decoder) (any, error) {
	size, err := d.DecodeArrayLen()
	items := []any{}
	for ; err == nil && size > 0; size-- {
		var item any
		item, err = unpack(d)
		items = append(items, item)
	}
	// A value of no fixed type comes after its type, which is the only thing that is sent as bytes.
	if len(items) == 2 {
		kind, dynamic := items[0].(json.RawMessage)
		if dynamic {
			return map[string]any{"type": kind, "value": items[1]}, err
		}
	}
	return items, err
}
