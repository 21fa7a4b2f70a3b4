package provider

import (
	"context"
	"fmt"

	"github.com/vmihailenco/msgpack/v5"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/rigger/rigger/internal/identity"
)

// Probe is a provider that Terraform has configured, asked directly about single objects. It changes nothing.
type Probe interface {
	Catalog(context.Context) (*identity.Catalog, error)
	// Look returns an object's attributes, or nil if the provider finds none.
	Look(context.Context, identity.Lookup) (map[string]any, error)
}

type probe struct {
	proxy   *Proxy
	process *process
}

// Probe returns the provider in the first configuration that Terraform gave it.
func (p *Proxy) Probe() Probe { return probe{p, p.first} }

func (p probe) Catalog(ctx context.Context) (*identity.Catalog, error) {
	return p.proxy.launch.Catalog(ctx)
}

// Look makes the two calls of an import. Their fields have the same numbers in both protocols.
func (p probe) Look(ctx context.Context, lookup identity.Lookup) (map[string]any, error) {
	if lookup.Query != nil {
		reply, err := p.ask(ctx, "ReadDataSource", message{1: []byte(lookup.Type), 2: packed(lookup.Query)})
		if err != nil {
			return nil, err
		}
		if lookup.Identity == nil && lookup.ID == "" {
			return valueOf(fieldOf(reply, 1))
		}
	}
	request := message{1: []byte(lookup.Type), 2: []byte(lookup.ID)}
	if lookup.Identity != nil {
		request[4] = message{1: packed(lookup.Identity)}.bytes()
	}
	reply, err := p.ask(ctx, "ImportResourceState", request)
	stub := fieldOf(reply, 1)
	if err != nil || stub == nil {
		return nil, err
	}
	if reply, err = p.ask(ctx, "ReadResource", readRequest(lookup.Type, stub)); err != nil {
		return nil, err
	}
	return valueOf(fieldOf(reply, 1))
}

// packed returns an object as a DynamicValue. It must have every attribute of its schema.
func packed(object map[string]any) []byte {
	encoded, _ := msgpack.Marshal(object) // Its values were decoded from the same.
	return message{1: encoded}.bytes()
}

// readRequest asks for the whole of an object, given what its import returned.
func readRequest(objectType string, stub []byte) message {
	return message{1: []byte(objectType), 2: fieldOf(stub, 2), 3: fieldOf(stub, 3), 6: fieldOf(stub, 4)}
}

func (p probe) ask(ctx context.Context, method string, request message) (reply []byte, err error) {
	const diagnostics protowire.Number = 2
	method = fmt.Sprintf("/tfplugin%d.Provider/%s", p.proxy.protocol, method)
	if err := p.process.conn.Invoke(ctx, method, new(request.bytes()), &reply); err != nil {
		return nil, fmt.Errorf("asking the provider: %w", err)
	}
	if texts := errorsIn(reply, diagnostics); len(texts) > 0 {
		return nil, p.proxy.launch.Explain(texts)
	}
	return reply, nil
}
