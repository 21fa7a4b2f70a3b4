// Package workertest has models of AWS and of Terraform, for the real worker to run on. Calls take turns.
package workertest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// Fault is what becomes of a call.
type Fault int

// A Throttled or Refused call does nothing, for now or for good. A Lost one does its work, and is not answered.
const (
	None Fault = iota
	Throttled
	Refused
	Lost
)

// Director decides what goes wrong, and sees what Rigger does.
type Director interface {
	// At is called at each moment where a process can stop, with what may go wrong there. It may never return.
	At(moment string, possible ...Fault) Fault
	// Lag says for how long lists miss an object that is new, or show one that is gone.
	Lag() time.Duration
	// Misled is told of each list that is out of date.
	Misled()
	// Writes is told of each change before it is made: create, update, power or delete.
	Writes(by Keys, verb string, object *Object)
}

// Keys are one set of credentials.
type Keys struct {
	RunID, Account string
	ReadOnly       bool
}

// Object is something that exists in the cloud, or once did.
type Object struct {
	Type, ID, Account string
	Attributes        map[string]any
	// Maker and Address are the resource that created it, and the place that it was for.
	Maker, Address string
	Gone           bool

	// settled is when lists come to show it as it is.
	settled time.Time
}

// Holder is the resource that its tag names.
func (o *Object) Holder() string { return cloud.Text(o.Attributes["tags_all"], resource.TagID) }

// Cloud is a model of one region in several accounts.
type Cloud struct {
	Director
	Speaks  *cloud.Dialect
	Objects []*Object
}

// Dialect is that of the real provider.
func (c *Cloud) Dialect() *cloud.Dialect { return c.Speaks }

// Provider hands the labels to the model engine.
func (c *Cloud) Provider(_ cloud.Target, labels cloud.Labels) cloud.Provider {
	provider := cloud.Provider{Dialect: c.Speaks}
	if labels.ResourceID != "" {
		provider.Environment = map[string]string{resource.TagID: labels.ResourceID, resource.TagOwner: labels.Owner}
	}
	return provider
}

// Connect can meet a Vault that is sealed.
func (c *Cloud) Connect(_ context.Context, target cloud.Target, access cloud.Access) (cloud.Session, error) {
	runID := strings.TrimPrefix(access.Name, "rigger-")
	keys := Keys{RunID: runID, Account: target.AccountID, ReadOnly: access.ReadOnly}
	return &session{c, keys}, failure(c.At("credentials", Throttled))
}

// Live returns the object with an id, or nil.
func (c *Cloud) Live(id string) *Object {
	if at := slices.IndexFunc(c.Objects, func(o *Object) bool { return o.ID == id && !o.Gone }); at >= 0 {
		return c.Objects[at]
	}
	return nil
}

// Add makes an object, as someone at the console would. A bucket has the name that it is given, and all else a new id.
func (c *Cloud) Add(account, objectType string, arguments map[string]any) *Object {
	o := &Object{Type: objectType, Account: account, Attributes: plain(arguments), settled: time.Now().Add(c.Lag())}
	kind := strings.ReplaceAll(strings.TrimPrefix(objectType, "aws_"), "_", "-")
	o.ID = fmt.Sprintf("%s-%017x",
		cmp.Or(map[string]string{"instance": "i", "security-group": "sg"}[kind], kind), len(c.Objects)+1)
	o.Attributes["arn"] = fmt.Sprintf("arn:aws:ec2:us-east-1:%s:%s/%s", account, kind, o.ID)
	switch objectType {
	case bucket:
		o.ID = cloud.Text(arguments, "bucket")
		o.Attributes["arn"] = "arn:aws:s3:::" + o.ID
	case Instance:
		o.Attributes["instance_state"] = "running"
	}
	o.Attributes["id"], c.Objects = o.ID, append(c.Objects, o)
	return o
}

// Remove deletes an object, unless another names it.
func (c *Cloud) Remove(o *Object) error {
	for _, other := range c.Objects {
		if other != o && !other.Gone && slices.Contains(cloud.Texts(other.Attributes), o.ID) {
			return resource.Errorf("aws_refused", "DependencyViolation: %s uses %s.", other.ID, o.ID)
		}
	}
	o.Gone, o.settled = true, time.Now().Add(c.Lag())
	return nil
}

// call makes one call that changes something.
func (c *Cloud) call(ctx context.Context, moment string, change func() error) error {
	fault := c.At(moment, Throttled, Refused, Lost)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case fault == Throttled || fault == Refused:
		return failure(fault)
	}
	err := change()
	c.At("the reply to " + moment)
	return cmp.Or(err, failure(fault))
}

func failure(fault Fault) error {
	switch fault {
	case Throttled:
		return &resource.Error{Code: "aws_throttled", Message: "RequestLimitExceeded.", Temporary: true}
	case Refused:
		return resource.Errorf("aws_refused", "AWS said no.")
	case Lost:
		return &resource.Error{Code: "aws_unavailable", Message: "request send failed: EOF.", Temporary: true}
	case None:
	}
	return nil
}

// plain copies attributes, with the types that JSON gives them.
func plain(attributes map[string]any) (copied map[string]any) {
	text, _ := json.Marshal(attributes)
	_ = exact.Unmarshal(text, &copied)
	return copied
}
