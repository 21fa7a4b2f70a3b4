package gate

import (
	"database/sql/driver"
	"encoding/json"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
)

// storedPass is a Pass in the database, where it waits for whichever process answers its attempt's next call. It is
// in no message, so no worker can bring one.
type storedPass struct {
	ResourceID   string
	Spec         *resource.Spec
	Secrets      []byte
	Clock, State bool
}

// Given tells a Pass from the zero value.
func (p Pass) Given() bool { return p.resourceID != "" }

// Value writes a Pass to the database.
func (p Pass) Value() (driver.Value, error) {
	stored := storedPass{ResourceID: p.resourceID, Spec: p.spec, Clock: p.clock, State: p.state}
	if p.spec != nil {
		stored.Secrets = p.spec.Secrets
	}
	text, err := json.Marshal(stored)
	return string(text), err
}

// Scan reads one back. NULL allows nothing.
func (p *Pass) Scan(column any) error {
	text, given := column.(string)
	if !given {
		return nil
	}
	var stored storedPass
	if err := exact.Unmarshal([]byte(text), &stored); err != nil {
		return err
	}
	if stored.Spec != nil {
		stored.Spec.Secrets = stored.Secrets
	}
	*p = Pass{stored.ResourceID, stored.Spec, stored.Clock, stored.State}
	return nil
}
