package forecast

import (
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

// operationSentence says what an operation does, or returns "" for none.
func operationSentence(operation resource.Operation, name string) string {
	switch {
	case operation.Invoke != "":
		return "Rigger will invoke " + operation.Invoke + " for " + name + "."
	case len(operation.Replace) == 0:
		return ""
	}
	sentence := "Rigger will replace " + resource.Few(operation.Replace) + " of " + name
	if losesData(operation) {
		sentence += ", so what that holds is lost"
	}
	return sentence + "."
}

func losesData(operation resource.Operation) bool {
	return slices.ContainsFunc(operation.Replace, func(address string) bool {
		return resource.HeldObject{Type: resource.TypeAt(address)}.HoldsData()
	})
}

// withOperation adds an operation to the forecast of an order's changes.
func withOperation(f *resource.Forecast, operation resource.Operation, res *resource.Resource) {
	sentence := operationSentence(operation, res.Name)
	if sentence == "" {
		return
	}
	if f.Effect == resource.EffectNone {
		// Its first sentence says that nothing differs. An action does not put drift back either.
		f.Effect = resource.EffectUpdate
		f.Summary = slices.DeleteFunc(f.Summary[1:], func(other string) bool {
			return operation.Invoke != "" && other == driftSentence(res)
		})
	}
	f.Summary = slices.Insert(f.Summary, 0, sentence)
}
