package provider

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/rigger/rigger/internal/identity"
)

// Probe is a provider that Terraform has configured, asked directly about single objects. It changes nothing.
type Probe interface {
	Catalog(context.Context) (*identity.Catalog, error)
	// Look returns an object's attributes, or nil if the provider finds none.
	Look(context.Context, identity.Lookup) (map[string]any, error)
}

// probe makes calls to one process, for a Proxy or a Reader.
type probe struct {
	launch   *Launch
	protocol int
	process  *process
}

// Probe returns the provider as Terraform has configured it for one of Launch.Accounts or, given "", first configured it
// for the resource's own.
func (p *Proxy) Probe(account string) Probe {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, configuration := range slices.Sorted(maps.Keys(p.configured)) {
		if account != "" && p.accountIn(configuration) == account {
			return p.probeOf(p.configured[configuration])
		}
	}
	return p.probeOf(p.first)
}

func (p *Proxy) probeOf(of *process) probe { return probe{&p.launch, p.protocol, of} }

func (p probe) Catalog(ctx context.Context) (*identity.Catalog, error) { return p.launch.Catalog(ctx) }

func (p probe) Look(ctx context.Context, lookup identity.Lookup) (map[string]any, error) {
	if lookup.Query != nil {
		query := message{requestType: []byte(lookup.Type), requestArguments: packed(lookup.Query)}
		reply, err := p.ask(ctx, "ReadDataSource", query, dataDiagnostics)
		if err != nil {
			return nil, err
		}
		if lookup.Identity == nil && lookup.ID == "" {
			return valueOf(fieldOf(reply, dataResult))
		}
	}
	reply, err := p.importObject(ctx, lookup)
	if err != nil {
		return nil, err
	}
	return valueOf(fieldOf(reply, readResult))
}

// importObject makes the two calls of an import, and returns the reply to the second. That is nil if the first finds
// nothing.
func (p probe) importObject(ctx context.Context, lookup identity.Lookup) ([]byte, error) {
	request := message{requestType: []byte(lookup.Type), importID: []byte(lookup.ID)}
	if lookup.Identity != nil {
		request[importIdentity] = message{identityValue: packed(lookup.Identity)}.bytes()
	}
	reply, err := p.ask(ctx, "ImportResourceState", request, importDiagnostics)
	stub := fieldOf(reply, importResult)
	if err != nil || stub == nil {
		return nil, err
	}
	return p.ask(ctx, "ReadResource", message{
		requestType:  []byte(lookup.Type),
		readState:    fieldOf(stub, stubState),
		readPrivate:  fieldOf(stub, stubPrivate),
		readIdentity: fieldOf(stub, stubIdentity),
	}, readDiagnostics)
}

// packed returns an object as a DynamicValue. It must have every attribute of its schema.
func packed(object map[string]any) []byte {
	encoded, _ := msgpack.Marshal(object) // Its values were decoded from the same.
	return message{valuePacked: encoded}.bytes()
}

func (p probe) call(ctx context.Context, method string, request message) (reply []byte, err error) {
	method = fmt.Sprintf("/tfplugin%d.Provider/%s", p.protocol, method)
	if err := p.process.conn.Invoke(ctx, method, new(request.bytes()), &reply); err != nil {
		return nil, fmt.Errorf("asking the provider: %w", err)
	}
	return reply, nil
}

// ask is call where an error in the reply's diagnostics is a failure.
func (p probe) ask(ctx context.Context, method string, request message, diagnostics field) ([]byte, error) {
	reply, err := p.call(ctx, method, request)
	if err != nil {
		return nil, err
	}
	return reply, p.failure(reply, diagnostics)
}

func (p probe) failure(reply []byte, diagnostics field) error {
	texts := errorsIn(reply, diagnostics)
	if len(texts) == 0 {
		return nil
	}
	return p.launch.Explain(texts)
}
