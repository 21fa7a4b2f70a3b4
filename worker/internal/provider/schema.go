package provider

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
)

// Schema holds a provider's encoded replies to the calls that describe it, by gRPC method.
type Schema map[string][]byte

// schemaCall has the field numbers that matter in a reply. Working on the wire format keeps every other field as it is,
// including those that later versions of the protocol add.
type schemaCall struct {
	// byType are the maps keyed by a type's name.
	byType      []protowire.Number
	diagnostics protowire.Number
}

var (
	// Resources, data sources, ephemeral resources, list resources and actions.
	describing  = schemaCall{byType: []protowire.Number{2, 3, 8, 9, 11}, diagnostics: 4}
	identifying = schemaCall{byType: []protowire.Number{1}, diagnostics: 2}
	schemaCalls = map[string]schemaCall{
		calls[5].describe: describing, calls[5].identify: identifying,
		calls[6].describe: describing, calls[6].identify: identifying,
	}
)

// fetchSchema asks a process of its own, because building the whole schema bloats a provider for good.
func fetchSchema(ctx context.Context, launch Launch) (Schema, error) {
	// A setting that suits a small heap would let this one grow to gigabytes.
	launch.Env = maps.Clone(launch.Env)
	delete(launch.Env, "GOGC")
	p, err := spawn(ctx, launch)
	if err != nil {
		return nil, err
	}
	defer p.stop()
	schema := Schema{}
	for _, method := range []string{calls[p.protocol].describe, calls[p.protocol].identify} {
		var reply []byte
		err := p.conn.Invoke(ctx, method, new([]byte), &reply)
		if status.Code(err) == codes.Unimplemented {
			// An older provider has no identities. The pass-through relays its refusal.
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("asking the provider for its schema: %w", err)
		}
		schema[method] = reply
	}
	return schema, nil
}

// trim returns the schema with no types but the named ones.
func (s Schema) trim(types []string) (Schema, error) {
	trimmed := Schema{}
	for method, reply := range s {
		call, kept := schemaCalls[method], []byte{}
		for len(reply) > 0 {
			number, _, size := protowire.ConsumeField(reply)
			if size < 0 {
				return nil, fmt.Errorf("decoding the provider's schema: %w", protowire.ParseError(size))
			}
			if number == call.diagnostics {
				return nil, errors.New("the provider reports a problem with its schema")
			}
			if !slices.Contains(call.byType, number) || slices.Contains(types, mapKey(reply[:size])) {
				kept = append(kept, reply[:size]...)
			}
			reply = reply[size:]
		}
		trimmed[method] = kept
	}
	return trimmed, nil
}

// mapKey returns the key of an encoded map field: an entry whose field 1 is a string.
func mapKey(field []byte) string { return string(fieldOf(payload(field), 1)) }

// fieldOf returns the content of a length-delimited field of a message, or nothing.
func fieldOf(message []byte, wanted protowire.Number) []byte {
	for number, content := range fieldsOf(message) {
		if number == wanted {
			return content
		}
	}
	return nil
}

func fieldsOf(message []byte) iter.Seq2[protowire.Number, []byte] {
	return func(yield func(protowire.Number, []byte) bool) {
		for len(message) > 0 {
			number, kind, size := protowire.ConsumeField(message)
			if size < 0 || kind == protowire.BytesType && !yield(number, payload(message)) {
				return
			}
			message = message[size:]
		}
	}
}

// payload returns the content of the well-formed, length-delimited field that data starts with.
func payload(data []byte) []byte {
	_, _, size := protowire.ConsumeTag(data)
	content, _ := protowire.ConsumeBytes(data[size:])
	return content
}
