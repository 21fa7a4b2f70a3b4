package worker

import (
	"context"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/worker/internal/terraform"
)

// planKeepingBytes is Plan for instances whose user data may not be text. The provider reads such data into user_data,
// where no saved plan can hold it, and the apply then fails as inconsistent. It reads into user_data_base64 instead if
// the state has that, so the state is given it.
func (j *job) planKeepingBytes(ctx context.Context, options terraform.PlanOptions) (*terraform.PlanResult, error) {
	planned, err := j.workspace.Plan(ctx, options)
	if err != nil || options.Destroy {
		return planned, err
	}
	var mended bool
	for _, raw := range planned.Raw.ResourceChanges {
		if raw.Type != "aws_instance" || raw.Mode != tfjson.ManagedResourceMode || !strings.ContainsRune(text(raw.Change.Before, "user_data"), utf8.RuneError) {
			continue
		}
		id := text(raw.Change.Before, "id")
		encoded, err := j.cloud.UserData(ctx, id)
		if err != nil {
			return nil, err
		}
		if data, _ := base64.StdEncoding.DecodeString(encoded); utf8.Valid(data) {
			continue
		}
		j.journal.infof("The user data of %s is not text, so the state holds it in base64.", id)
		err = j.state.draft(func() error {
			if raw.Change.Importing == nil {
				return nil
			}
			return j.workspace.Import(ctx, raw.Address, id)
		}, func(state []byte) ([]byte, error) {
			return terraform.WithAttributes(state, raw.Type, id, map[string]any{"user_data": nil, "user_data_base64": encoded})
		})
		if err != nil {
			return nil, err
		}
		mended = true
	}
	if !mended {
		return planned, nil
	}
	imports := planned.Plan.Import
	if planned, err = j.workspace.Plan(ctx, options); err == nil {
		// The draft has taken them in, but they are still this plan's to make.
		planned.Plan.Import = imports
	}
	return planned, err
}
