package vault

import (
	"context"
	"errors"
	"reflect"
	"strings"

	"github.com/hashicorp/vault/api"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
)

// holderKey is the custom metadata that names the resource whose secret it is.
const holderKey = "rigger_id"

// Kept is one resource's secret in a KV v2 mount. It never changes or removes a secret that lacks that resource's mark.
type Kept struct {
	client              *Client
	mount, path, holder string
}

// Keep returns a resource's secret at a path, which need not exist.
func (c *Client) Keep(mount, path, resourceID string) Kept { return Kept{c, mount, path, resourceID} }

// metadata returns nil if the path is free.
func (k Kept) metadata(ctx context.Context) (found *api.KVMetadata, err error) {
	err = k.client.call(ctx, k.mount+"/metadata/"+k.path, func(session *api.Client) error {
		found, err = session.KVv2(k.mount).GetMetadata(ctx, k.path)
		if errors.Is(err, api.ErrSecretNotFound) {
			// A missing mount answers alike, but names itself when it is written to. This tells it apart beforehand.
			_, err = session.Logical().ReadWithContext(ctx, "sys/internal/ui/mounts/"+k.mount)
		}
		return err
	})
	return found, err
}

func (k Kept) taken() error {
	refusal := resource.Errorf(resource.CodeSecretTaken,
		"Vault has a secret at %s/%s that Rigger did not write for this resource.", k.mount, k.path).
		WithHint("Choose another path.")
	refusal.Field = "deliver.vault_path"
	return refusal
}

// Check refuses a path that holds anyone else's secret, even a deleted one that could be brought back.
func (k Kept) Check(ctx context.Context) error {
	_, err := k.own(ctx)
	return err
}

func (k Kept) own(ctx context.Context) (*api.KVMetadata, error) {
	found, err := k.metadata(ctx)
	if found != nil && found.CustomMetadata[holderKey] != k.holder {
		return nil, k.taken()
	}
	return found, err
}

// Read returns the secret's content, or nil if there is none.
func (k Kept) Read(ctx context.Context) (data map[string]any, _ error) {
	found, err := k.own(ctx)
	if err != nil || found == nil {
		return nil, err
	}
	err = k.client.call(ctx, k.mount+"/data/"+k.path, func(session *api.Client) error {
		held, err := session.KVv2(k.mount).Get(ctx, k.path)
		if errors.Is(err, api.ErrSecretNotFound) {
			return nil
		} else if err == nil {
			data = held.Data
		}
		return err
	})
	return data, err
}

// Write makes data the secret's content. It adds no version if that is so already.
func (k Kept) Write(ctx context.Context, data map[string]any) error {
	found, err := k.own(ctx)
	if err != nil {
		return err
	}
	// Vault passes a number through a float when it is read.
	data = exact.ForFloats(data).(map[string]any)
	var version int
	if found != nil {
		version = found.CurrentVersion
	} else if err := k.mark(ctx, k.holder); err != nil {
		return err
	}
	var overtaken bool
	err = k.client.call(ctx, k.mount+"/data/"+k.path, func(session *api.Client) error {
		if held, err := session.KVv2(k.mount).Get(ctx, k.path); err == nil &&
			held.Data != nil && reflect.DeepEqual(exact.Floats(held.Data), exact.Floats(data)) {
			return nil
		}
		_, err := session.KVv2(k.mount).Put(ctx, k.path, data, api.WithCheckAndSet(version))
		overtaken = err != nil && strings.Contains(err.Error(), "check-and-set")
		if overtaken {
			return nil
		}
		return err
	})
	switch {
	case overtaken && found == nil:
		// Somebody else's first version came between the look and the mark.
		return errors.Join(k.taken(), k.mark(ctx, ""))
	case overtaken:
		return &resource.Error{Code: CodeUnavailable, Message: "The secret changed while Rigger wrote it.", Temporary: true}
	}
	return err
}

func (k Kept) mark(ctx context.Context, holder string) error {
	path := k.mount + "/metadata/" + k.path
	return k.client.call(ctx, path, func(session *api.Client) error {
		marks := map[string]string{}
		if holder != "" {
			marks[holderKey] = holder
		}
		_, err := session.Logical().WriteWithContext(ctx, path, map[string]any{"custom_metadata": marks})
		return err
	})
}

// Remove destroys every version, and reports whether there was a secret of the resource's.
func (k Kept) Remove(ctx context.Context) (bool, error) {
	found, err := k.metadata(ctx)
	if found == nil || found.CustomMetadata[holderKey] != k.holder {
		return false, err
	}
	return true, k.client.call(ctx, k.mount+"/metadata/"+k.path, func(session *api.Client) error {
		return session.KVv2(k.mount).DeleteMetadata(ctx, k.path)
	})
}
