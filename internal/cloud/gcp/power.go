package gcp

import (
	"cmp"
	"context"
	"net/http"
	"path"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
)

func (s *session) Instance(ctx context.Context, id string) (resource.Snapshot, error) {
	var found instance
	if err := s.call(ctx, http.MethodGet, compute, id, nil, &found); statusOf(err) == http.StatusNotFound {
		return resource.Snapshot{}, resource.Errorf(cloud.CodeMissing, "Google Cloud has no instance %s.", id).
			WithHint("If it was deleted outside Rigger, apply to create a new one, or destroy the resource.")
	} else if err != nil {
		return resource.Snapshot{}, explain(ctx, err)
	}
	return resource.Snapshot{Type: instanceType, Attributes: found.object(s.project).Attributes}, nil
}

// SetPower lets a change that is under way finish first.
func (s *session) SetPower(ctx context.Context, id string, running bool) error {
	verbs := map[string]string{"RUNNING": "stop", "SUSPENDED": "stop", "TERMINATED": "", "STOPPED": ""}
	if running {
		verbs = map[string]string{"RUNNING": "", "SUSPENDED": "resume", "TERMINATED": "start", "STOPPED": "start"}
	}
	for tries := 1; ; tries++ {
		found, err := s.Instance(ctx, id)
		switch verb, settled := verbs[cloud.Text(found.Attributes, vendor.Machine.StatePath)]; {
		case err != nil, settled && verb == "":
			return err
		case settled:
			return s.operate(ctx, id, verb, nil)
		}
		if err := periodic.Eager.Sleep(ctx, tries); err != nil {
			return err
		}
	}
}

func (s *session) SetType(ctx context.Context, id, size string) error {
	found, err := s.Instance(ctx, id)
	if err != nil || vendor.Machine.Size(found.Attributes) == size {
		return err
	}
	if err := s.SetPower(ctx, id, false); err != nil {
		return err
	}
	return s.operate(ctx, id, "setMachineType",
		map[string]string{"machineType": "zones/" + cloud.Text(found.Attributes, "zone") + "/machineTypes/" + size})
}

// operate asks for a change to an instance, and waits for its end. That is where a lack of capacity shows.
func (s *session) operate(ctx context.Context, id, verb string, in any) error {
	var operation struct {
		Name, Status, HTTPErrorMessage string
		HTTPErrorStatusCode            int
		Error                          *refusal
	}
	// With a request id, Google takes a repeated call for the same one.
	err := s.call(ctx, http.MethodPost, compute, id+"/"+verb+"?requestId="+uuid.NewString(), in, &operation)
	for tries := 1; err == nil && operation.Status != "DONE"; tries++ {
		if err = periodic.Eager.Sleep(ctx, tries); err == nil {
			err = s.call(ctx, http.MethodGet, compute, path.Dir(path.Dir(id))+"/operations/"+operation.Name, nil,
				&operation)
		}
	}
	failed := operation.Error
	if err == nil && failed != nil {
		failed.Code = cmp.Or(operation.HTTPErrorStatusCode, http.StatusBadRequest)
		failed.Message = operation.HTTPErrorMessage
		err = failed
	}
	return explain(ctx, err)
}
