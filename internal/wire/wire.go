// Package wire copies values between the domain's types and those of package client, which have fields of the same
// names. What the domain knows beyond them therefore never reaches a reply.
package wire

import (
	"fmt"
	"reflect"
)

// As returns a value as another type. Each field is copied from the field, or else the method, of its name, and stays
// zero if there is neither. Maps and lists of plain values are shared.
func As[T any](value any) (converted T) {
	fill(reflect.ValueOf(&converted).Elem(), reflect.ValueOf(value))
	return converted
}

func fill(to, from reflect.Value) {
	switch {
	case !from.IsValid():
	case from.Type() == to.Type():
		to.Set(from)
	case to.Kind() == reflect.Pointer:
		if from.Kind() != reflect.Pointer || !from.IsNil() {
			to.Set(reflect.New(to.Type().Elem()))
			fill(to.Elem(), reflect.Indirect(from))
		}
	case from.Kind() == reflect.Pointer:
		fill(to, from.Elem())
	case to.Kind() == reflect.Slice:
		// An empty list and an absent one mean different things in a request.
		if !from.IsNil() {
			to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		}
		for i := range from.Len() {
			fill(to.Index(i), from.Index(i))
		}
	case to.Kind() == reflect.Struct:
		for field, value := range to.Fields() {
			fill(value, member(from, field.Name))
		}
	default:
		to.Set(from.Convert(to.Type()))
	}
}

func member(of reflect.Value, name string) reflect.Value {
	if field := of.FieldByName(name); field.IsValid() || !of.CanAddr() {
		return field
	}
	if method := of.Addr().MethodByName(name); method.IsValid() {
		return method.Call(nil)[0]
	}
	return reflect.Value{}
}

// Covers returns an error if As would leave a field of one type zero, whatever the value of the other.
func Covers(to, from reflect.Type) error {
	return covers(to, from, map[[2]reflect.Type]bool{})
}

func covers(to, from reflect.Type, seen map[[2]reflect.Type]bool) error {
	// A type may hold itself.
	pair := [2]reflect.Type{to, from}
	if seen[pair] {
		return nil
	}
	seen[pair] = true
	switch {
	case to == from:
	case to.Kind() == reflect.Pointer:
		return covers(to.Elem(), from, seen)
	case from.Kind() == reflect.Pointer:
		return covers(to, from.Elem(), seen)
	case to.Kind() != from.Kind():
		return fmt.Errorf("a %s cannot become a %s", from, to)
	case to.Kind() == reflect.Slice:
		return covers(to.Elem(), from.Elem(), seen)
	case to.Kind() == reflect.Struct:
		for field := range to.Fields() {
			source, found := from.FieldByName(field.Name)
			if method, ok := reflect.PointerTo(from).MethodByName(field.Name); ok {
				source.Type, found = method.Type.Out(0), true
			}
			if !found {
				return fmt.Errorf("%s has no %s for %s", from, field.Name, to)
			}
			if err := covers(field.Type, source.Type, seen); err != nil {
				return err
			}
		}
	}
	return nil
}
