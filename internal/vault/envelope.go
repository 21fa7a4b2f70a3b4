package vault

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/hashicorp/vault/api"

	"github.com/rigger/rigger/internal/resource"
)

// An envelope is a header as one line of JSON, then a 12-byte nonce, then the gzipped plaintext under AES-256-GCM. The
// header's line and the caller's aad are authenticated with it. Stored envelopes must stay readable for ever: another
// layout needs another format name.
const envelopeFormat = "rigger-envelope-1"

// keyName keeps the name in a damaged header from steering a call to another path.
var keyName = regexp.MustCompile(`^\w([\w.-]*\w)?$`)

type header struct {
	Format string `json:"format"`
	// Key names the Transit key, so that old envelopes stay readable when the configuration moves to another.
	Key string `json:"key"`
	// DataKey is encrypted by Transit, and names the version of Key that did it.
	DataKey string `json:"data_key"`
}

// Sealer encrypts under one data key without calling Vault. Goroutines can share it.
type Sealer struct {
	header []byte
	aead   cipher.AEAD
}

// NewSealer fetches a data key, so that what a run produces can be stored even if Vault is down by then.
func (c *Client) NewSealer(ctx context.Context) (*Sealer, error) {
	aead, wrapped, err := c.dataKey(ctx, "datakey/plaintext/"+c.config.TransitKey, nil)
	if err != nil {
		return nil, err
	}
	line, err := json.Marshal(header{Format: envelopeFormat, Key: c.config.TransitKey, DataKey: wrapped})
	if err != nil {
		return nil, fmt.Errorf("writing an envelope's header: %w", err)
	}
	return &Sealer{header: append(line, '\n'), aead: aead}, nil
}

// Seal compresses and encrypts plain. aad names what it belongs to, and Open must be given the same.
func (s *Sealer) Seal(plain []byte, aad string) ([]byte, error) {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, err := zip.Write(plain)
	if err = errors.Join(err, zip.Close()); err != nil {
		return nil, fmt.Errorf("compressing: %w", err)
	}
	return s.aead.Seal(slices.Clone(s.header), nil, packed.Bytes(), slices.Concat(s.header, []byte(aad))), nil
}

// Seal encrypts plain under a data key of its own.
func (c *Client) Seal(ctx context.Context, plain []byte, aad string) ([]byte, error) {
	sealer, err := c.NewSealer(ctx)
	if err != nil {
		return nil, err
	}
	return sealer.Seal(plain, aad)
}

// Open returns what was sealed with the same aad, under any version of the Transit key that Vault still decrypts.
func (c *Client) Open(ctx context.Context, sealed []byte, aad string) ([]byte, error) {
	h, intact := headerOf(sealed)
	if !intact {
		return nil, resource.Errorf(CodeUnreadable, "The encrypted data is damaged, or a newer Rigger wrote it.").
			WithHint("An administrator should upgrade this process, or restore an earlier version of the data.")
	}
	aead, _, err := c.dataKey(ctx, "decrypt/"+h.Key, map[string]any{"ciphertext": h.DataKey})
	if refusal, ok := errors.AsType[*resource.Error](err); ok && refusal.Code == CodeMisconfigured {
		return nil, refusal.WithHint("An administrator should check that the Transit key %s is the one that encrypted this, "+
			"and that its min_decryption_version has not been raised.", h.Key)
	}
	if err != nil {
		return nil, err
	}
	return unseal(aead, sealed, aad)
}

func headerOf(sealed []byte) (h header, intact bool) {
	line, _, _ := bytes.Cut(sealed, []byte("\n"))
	err := json.Unmarshal(line, &h)
	return h, err == nil && h.Format == envelopeFormat && keyName.MatchString(h.Key)
}

func unseal(aead cipher.AEAD, sealed []byte, aad string) ([]byte, error) {
	line, body, _ := bytes.Cut(sealed, []byte("\n"))
	packed, err := aead.Open(nil, nil, body, slices.Concat(line, []byte("\n"+aad)))
	if err != nil {
		return nil, resource.Errorf(CodeUnreadable, "The encrypted data is damaged, or belongs to something else.").
			WithHint("An administrator should restore an earlier version of it.")
	}
	zip, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("decompressing: %w", err)
	}
	return io.ReadAll(zip)
}

// dataKey asks Transit for a data key, new or unwrapped. Only a new one comes with its wrapped form.
func (c *Client) dataKey(
	ctx context.Context, operation string, body map[string]any,
) (aead cipher.AEAD, wrapped string, err error) {
	path := c.config.TransitMount + "/" + operation
	err = c.call(ctx, path, func(session *api.Client) error {
		reply, err := session.Logical().WriteWithContext(ctx, path, body)
		if err != nil {
			return err
		}
		if reply == nil {
			return errors.New("the reply is empty")
		}
		encoded, _ := reply.Data["plaintext"].(string)
		wrapped, _ = reply.Data["ciphertext"].(string)
		if body == nil && wrapped == "" {
			return errNoDataKey
		}
		aead, err = cipherOf(encoded)
		return err
	})
	return aead, wrapped, err
}

var errNoDataKey = errors.New("the reply holds no data key")

func cipherOf(encodedKey string) (cipher.AEAD, error) {
	key, err := base64.StdEncoding.DecodeString(encodedKey)
	if err != nil || len(key) != 32 {
		return nil, errNoDataKey
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
