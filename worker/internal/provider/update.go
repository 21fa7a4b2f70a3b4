package provider

import (
	"slices"

	"github.com/vmihailenco/msgpack/v5"
)

// update passes an update on. Unless it is known to have reached the object, the unreadable attributes keep their old
// values. A provider returns the new ones even if it failed, and since no refresh could correct them, no later plan
// would send them again.
func (e exchange) update(unreadable map[string]bool) error {
	if len(unreadable) == 0 {
		return relayPermitted(e)
	}
	reply, err := e.pass()
	if err != nil {
		return err
	}
	result, failures := fieldOf(reply, applyResult), errorsIn(reply, applyDiagnostics)
	accepted := e.launch.Accepted != nil && slices.ContainsFunc(failures, e.launch.Accepted.MatchString)
	if isNull(result) || len(failures) == 0 || accepted {
		return e.answer(reply)
	}
	var prior map[string]msgpack.RawMessage
	if err := msgpack.Unmarshal(fieldOf(fieldOf(e.request, changePrior), valuePacked), &prior); err != nil {
		return err
	}
	kept := map[string]any{}
	for name := range unreadable {
		kept[name] = repacked(prior[name])
	}
	result, err = withAttributes(result, kept)
	if err != nil {
		return err
	}
	return e.answer(withField(reply, applyResult, result))
}

// repacked returns a value that encodes as it was. A null is decoded to no bytes at all.
func repacked(value msgpack.RawMessage) any {
	if len(value) == 0 {
		return nil
	}
	return value
}
