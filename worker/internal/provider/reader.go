package provider

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/rigger/rigger/internal/cloud"
)

const service5 = "/tfplugin5.Provider/"

// listSilence is how long a listing may go without an object. A service that a region lacks is retried for minutes.
const listSilence = time.Minute

// Reader is a cloud.Reader. It makes the calls that Terraform makes for a query, an import and a plan, which costs
// milliseconds where a command costs a second. The numbers are those of tfplugin5.proto.
type Reader struct {
	process          *process
	resources, lists map[string][]byte
	types            []string
	decoded          sync.Map
	// explain words the errors that the provider reports.
	explain func(diagnostics []string) error
}

// NewReader starts a provider, given its whole schema, and configures it with a provider block.
func NewReader(ctx context.Context, launch Launch, schema Schema, block []byte) (*Reader, error) {
	reply := schema[service5+"GetSchema"]
	settings, err := settingsOf(block)
	if err != nil {
		return nil, err
	}
	config, err := encode(fieldsOfSchema(fieldOf(reply, 1)), settings)
	if err != nil {
		return nil, err
	}
	r := &Reader{resources: schemasIn(reply, 2), lists: schemasIn(reply, 9), explain: launch.Explain}
	r.types = slices.Sorted(maps.Keys(r.resources))
	if r.process, err = spawn(ctx, launch); err != nil {
		return nil, err
	}
	if _, err := r.ask(ctx, "Configure", message{1: []byte("1.14.0"), 2: config}, 1); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close ends the provider.
func (r *Reader) Close() { r.process.stop() }

// Types lists every resource type, in order.
func (r *Reader) Types() []string { return r.types }

// Schema returns the fields of a type, or nil.
func (r *Reader) Schema(objectType string) cloud.Fields {
	fields, known := r.decoded.Load(objectType)
	if !known {
		fields, _ = r.decoded.LoadOrStore(objectType, fieldsOfSchema(r.resources[objectType]))
	}
	return fields.(cloud.Fields)
}

// ListArguments returns the arguments that a listing needs.
func (r *Reader) ListArguments(objectType string) (required []string, listable bool) {
	schema, listable := r.lists[objectType]
	for _, field := range fieldsOfSchema(schema) {
		if field.Required {
			required = append(required, field.Name)
		}
	}
	return required, listable
}

// List returns the objects of a type. Beside an error, it returns those that came before it.
func (r *Reader) List(ctx context.Context, objectType string, arguments map[string]any) (objects []map[string]any, _ error) {
	config, err := encode(fieldsOfSchema(r.lists[objectType]), arguments)
	if err != nil {
		return nil, err
	}
	request := message{1: []byte(objectType), 2: config}.bytes()
	// Whole objects are wanted, and all of them.
	for number, value := range map[protowire.Number]uint64{3: 1, 4: math.MaxInt32} {
		request = protowire.AppendVarint(protowire.AppendTag(request, number, protowire.VarintType), value)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(listSilence, cancel)
	defer silence.Stop()
	stream, err := r.process.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, service5+"ListResource")
	if err == nil {
		err = errors.Join(stream.SendMsg(&request), stream.CloseSend())
	}
	for err == nil {
		var event []byte
		if err = stream.RecvMsg(&event); err != nil {
			break
		}
		silence.Reset(listSilence)
		if err := r.failure(event, 4); err != nil {
			return objects, err
		}
		var object map[string]any
		if object, err = decode(r.Schema(objectType), fieldOf(event, 3)); object != nil {
			objects = append(objects, object)
		}
	}
	if errors.Is(err, io.EOF) {
		return objects, nil
	}
	return objects, err
}

// Import reads an object as an import does.
func (r *Reader) Import(ctx context.Context, objectType, id string) (*cloud.Imported, error) {
	reply, err := r.ask(ctx, "ImportResourceState", message{1: []byte(objectType), 2: []byte(id)}, 2)
	stub := fieldOf(reply, 1)
	if err != nil || stub == nil {
		return nil, err
	}
	if reply, err = r.ask(ctx, "ReadResource", readRequest(objectType, stub), 2); err != nil {
		return nil, err
	}
	values, err := decode(r.Schema(objectType), fieldOf(reply, 1))
	if values == nil {
		return nil, err
	}
	return &cloud.Imported{Values: values, Private: fieldOf(reply, 3), Identity: fieldOf(reply, 5)}, nil
}

// Validate returns the provider's objections to a configuration.
func (r *Reader) Validate(ctx context.Context, objectType string, config map[string]any) ([]cloud.Complaint, error) {
	encoded, err := encode(r.Schema(objectType), config)
	if err != nil {
		return nil, err
	}
	reply, err := r.call(ctx, "ValidateResourceTypeConfig", message{1: []byte(objectType), 2: encoded})
	return complaintsIn(reply, 1), err
}

// Plan returns an object as a configuration would leave it.
func (r *Reader) Plan(ctx context.Context, objectType string, prior *cloud.Imported, proposed, config map[string]any) (_ map[string]any, _ []cloud.Complaint, err error) {
	if prior == nil {
		prior = &cloud.Imported{}
	}
	fields, request := r.Schema(objectType), message{1: []byte(objectType), 5: prior.Private, 8: prior.Identity}
	for number, object := range map[protowire.Number]map[string]any{2: prior.Values, 3: proposed, 4: config} {
		if request[number], err = encode(fields, object); err != nil {
			return nil, nil, err
		}
	}
	reply, err := r.call(ctx, "PlanResourceChange", request)
	if err != nil {
		return nil, nil, err
	}
	planned, err := decode(fields, fieldOf(reply, 1))
	return planned, complaintsIn(reply, 4), err
}

func (r *Reader) call(ctx context.Context, method string, request message) (reply []byte, err error) {
	err = r.process.conn.Invoke(ctx, service5+method, new(request.bytes()), &reply)
	return reply, err
}

// ask is call where an error in the reply's diagnostics is a failure.
func (r *Reader) ask(ctx context.Context, method string, request message, diagnostics protowire.Number) ([]byte, error) {
	reply, err := r.call(ctx, method, request)
	if err != nil {
		return nil, err
	}
	return reply, r.failure(reply, diagnostics)
}

func (r *Reader) failure(reply []byte, diagnostics protowire.Number) error {
	if texts := errorsIn(reply, diagnostics); len(texts) > 0 {
		return r.explain(texts)
	}
	return nil
}

// complaintsIn reads the diagnostics whose severity is 1, an error.
func complaintsIn(reply []byte, diagnostics protowire.Number) (complaints []cloud.Complaint) {
	for number, content := range fieldsOf(reply) {
		if number != diagnostics || numberOf(content, 1) != 1 {
			continue
		}
		complaint := cloud.Complaint{Text: strings.TrimSuffix(string(fieldOf(content, 2))+": "+string(fieldOf(content, 3)), ": ")}
		for _, step := range fieldsOf(fieldOf(content, 4)) {
			complaint.Attribute = cmp.Or(string(fieldOf(step, 1)), complaint.Attribute)
		}
		complaints = append(complaints, complaint)
	}
	return complaints
}

func errorsIn(reply []byte, diagnostics protowire.Number) (texts []string) {
	for _, complaint := range complaintsIn(reply, diagnostics) {
		texts = append(texts, complaint.Text)
	}
	return texts
}
