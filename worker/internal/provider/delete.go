package provider

import "github.com/vmihailenco/msgpack/v5"

// delete passes a deletion on, with the switches that the guard sets. Terraform never hears of those: if the object
// outlives the call, it is as it was before.
func (e exchange) delete() error {
	prior := fieldOf(e.request, changePrior)
	call := Call{Deed: Delete, Switches: map[string]bool{}}
	if err := e.ask(call, prior); err != nil {
		return e.refuseChange(err)
	}
	if len(call.Switches) == 0 {
		return relayPermitted(e)
	}
	switched, err := withAttributes(prior, call.Switches)
	if err != nil {
		return err
	}
	e.request = withField(e.request, changePrior, switched)
	reply, err := e.pass()
	if err != nil {
		return err
	}
	if !isNull(fieldOf(reply, applyResult)) {
		reply = withField(reply, applyResult, prior)
	}
	return e.answer(reply)
}

// withAttributes sets some attributes of a DynamicValue.
func withAttributes[Value any](dynamic []byte, values map[string]Value) ([]byte, error) {
	var packed map[string]msgpack.RawMessage
	if err := msgpack.Unmarshal(fieldOf(dynamic, valuePacked), &packed); err != nil {
		return nil, err
	}
	attributes := map[string]any{}
	for name, value := range packed {
		attributes[name] = repacked(value)
	}
	for name, value := range values {
		attributes[name] = value
	}
	encoded, err := msgpack.Marshal(attributes)
	return message{valuePacked: encoded}.bytes(), err
}
