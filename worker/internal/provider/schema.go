package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Schema holds a provider's encoded replies to the calls that describe it, by gRPC method.
type Schema map[string][]byte

// schemaCall has the fields that matter in a reply. Trimming keeps every other as it is.
type schemaCall struct {
	// byType are the maps keyed by a type's name.
	byType      []field
	diagnostics field
}

var (
	describing = schemaCall{
		byType:      []field{describeResources, describeDataSources, describeEphemerals, describeLists, describeActions},
		diagnostics: describeDiagnostics,
	}
	identifying = schemaCall{byType: []field{identifyResources}, diagnostics: identifyDiagnostics}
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
		call := schemaCalls[method]
		kept := []byte{}
		unread := len(reply)
		for number, whole := range split(reply) {
			unread -= len(whole)
			if number == call.diagnostics {
				return nil, errors.New("the provider reports a problem with its schema")
			}
			if !slices.Contains(call.byType, number) || slices.Contains(types, textOf(payload(whole), entryKey)) {
				kept = append(kept, whole...)
			}
		}
		if unread > 0 {
			return nil, errors.New("the provider's schema cannot be decoded")
		}
		trimmed[method] = kept
	}
	return trimmed, nil
}
