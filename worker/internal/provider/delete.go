package provider

import (
	"github.com/vmihailenco/msgpack/v5"
	"google.golang.org/protobuf/encoding/protowire"
)

// delete passes a deletion on, with the switches that the guard sets. Terraform never hears of those: if the object
// outlives the call, it is as it was before.
func (e exchange) delete() error {
	prior := fieldOf(e.request, priorField)
	call := Call{Deed: Delete, Switches: map[string]bool{}}
	if err := e.ask(call, prior); err != nil {
		return e.answer(append(message{newStateField: prior}.bytes(), refusal(diagnosticsField, err)...))
	}
	if len(call.Switches) == 0 {
		return relayPermitted(e)
	}
	switched, err := withSwitches(prior, call.Switches)
	if err != nil {
		return err
	}
	e.request = withField(e.request, priorField, switched)
	reply, err := e.pass()
	if err != nil {
		return err
	}
	if !isNull(fieldOf(reply, newStateField)) {
		reply = withField(reply, newStateField, prior)
	}
	return e.answer(reply)
}

// withSwitches sets some attributes of a DynamicValue.
func withSwitches(dynamic []byte, switches map[string]bool) ([]byte, error) {
	var packed map[string]msgpack.RawMessage
	if err := msgpack.Unmarshal(fieldOf(dynamic, 1), &packed); err != nil {
		return nil, err
	}
	attributes := map[string]any{}
	for name, value := range packed {
		// A null is decoded to no bytes at all.
		if len(value) == 0 {
			attributes[name] = nil
		} else {
			attributes[name] = value
		}
	}
	for name, on := range switches {
		attributes[name] = on
	}
	encoded, err := msgpack.Marshal(attributes)
	return message{1: encoded}.bytes(), err
}

// withField replaces one field of a well-formed message.
func withField(encoded []byte, wanted protowire.Number, content []byte) []byte {
	replaced := message{wanted: content}.bytes()
	for len(encoded) > 0 {
		number, _, size := protowire.ConsumeField(encoded)
		if size < 0 {
			break
		}
		if number != wanted {
			replaced = append(replaced, encoded[:size]...)
		}
		encoded = encoded[size:]
	}
	return replaced
}
