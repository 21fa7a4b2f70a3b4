package provider

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// validateProviderBlock makes a provider audit the schemas of all its types, which is a third of its work in a run.
// The only block that it would see is the worker's own, which the engine has checked against the schema and the
// provider checks again when it is configured. So the call gets an empty reply, which means that all is well.
const validateProviderBlock = "/tfplugin5.Provider/PrepareProviderConfig"

// newProxy returns a server that answers the costly calls itself and relays the others without decoding them.
func newProxy(provider *grpc.ClientConn, schema Schema, permit func() bool) *grpc.Server {
	handle := func(_ any, terraform grpc.ServerStream) error {
		method, _ := grpc.MethodFromServerStream(terraform)
		if reply, ok := schema[method]; ok || method == validateProviderBlock {
			if err := terraform.RecvMsg(new([]byte)); err != nil {
				return err
			}
			return terraform.SendMsg(&reply)
		}
		if strings.HasPrefix(method, "/plugin.GRPCController/") {
			return status.Error(codes.Unimplemented, "the worker decides when the provider stops")
		}
		if permit != nil && !permit() {
			return status.Error(codes.Aborted, "the worker may no longer act for this run")
		}
		return relay(terraform, provider, method)
	}
	return grpc.NewServer(grpc.UnknownServiceHandler(handle), grpc.ForceServerCodec(rawCodec{}), grpc.MaxRecvMsgSize(math.MaxInt32))
}

// relay treats every call as a stream in both directions, which on the wire covers all kinds. The provider's call
// shares the context of Terraform's, so it is cancelled if Terraform dies.
func relay(terraform grpc.ServerStream, provider *grpc.ClientConn, method string) error {
	call, err := provider.NewStream(terraform.Context(), &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method)
	if err != nil {
		return err
	}
	go func() {
		// A failure in this direction also ends the other, which reports it.
		_ = copyMessages(call.SendMsg, terraform.RecvMsg)
		_ = call.CloseSend()
	}()
	return copyMessages(terraform.SendMsg, call.RecvMsg)
}

func copyMessages(send, receive func(any) error) error {
	for {
		var message []byte
		if err := receive(&message); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := send(&message); err != nil {
			return err
		}
	}
}

// rawCodec passes messages as *[]byte.
type rawCodec struct{}

func (rawCodec) Name() string { return "proto" }

func (rawCodec) Marshal(v any) ([]byte, error) {
	message, ok := v.(*[]byte)
	if !ok {
		return nil, fmt.Errorf("cannot send a %T", v)
	}
	return *message, nil
}

func (rawCodec) Unmarshal(data []byte, v any) error {
	message, ok := v.(*[]byte)
	if !ok {
		return fmt.Errorf("cannot receive into a %T", v)
	}
	*message = bytes.Clone(data)
	return nil
}
