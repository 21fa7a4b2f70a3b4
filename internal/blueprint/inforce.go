package blueprint

import "slices"

// InForce returns each variable as the module will see it: the input, or else the manifest's value, or else the
// module's default, with optional attributes filled in. It leaves out those that are null, and names those that are
// sensitive.
func (b *Blueprint) InForce(inputs map[string]any, reserved Reserved) (values map[string]any, sensitive []string) {
	values = map[string]any{}
	for _, v := range slices.Concat(b.closed, b.Variables) {
		value, given := inputs[v.Name]
		switch {
		case given:
		case v.preset:
			value = b.fill(v.Default, reserved)
		case !v.Required:
			value, _ = fromCty(v.defaultValue) // It is a constant of the variable's type.
		}
		if value != nil {
			values[v.Name] = v.completed(value)
		}
		if v.Sensitive {
			sensitive = append(sensitive, v.Name)
		}
	}
	return values, sensitive
}

// completed fills in the defaults of a stored value's optional attributes. One that does not fit the type stays as it
// is.
func (v *Variable) completed(stored any) any {
	if v.typeDefaults == nil {
		return stored
	}
	value, err := toCty(stored)
	if err == nil {
		value, err = v.complete(value)
	}
	if err != nil {
		return stored
	}
	whole, _ := fromCty(value)
	return withoutNulls(whole)
}

// withoutNulls drops the optional attributes that have no value, as they are absent from what is typed.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			withoutNulls(item)
		}
	case map[string]any:
		for key, entry := range value {
			if withoutNulls(entry) == nil {
				delete(value, key)
			}
		}
	}
	return value
}
