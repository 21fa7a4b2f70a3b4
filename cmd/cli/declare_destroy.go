package cli

import (
	"context"
	"fmt"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

// destroyFile undoes applyFile. It needs only the names, and so none of the file's secrets.
func (a *app) destroyFile(ctx context.Context, path string, request client.BatchRequest) error {
	all, err := a.readDeclarations(ctx, path)
	if err != nil {
		return err
	}
	if err := a.connect(); err != nil {
		return err
	}
	request.Destroy = each(all, func(one *declaration) string { return one.Name })
	request.Preview = !request.DryRun && (request.Preview || a.interactive && !a.yes)
	w, err := a.startFile(ctx, request)
	if err != nil {
		return err
	}
	going := namesWith(w.batch, func(status resource.ItemStatus) bool { return status != resource.ItemSkipped })
	w.question = fmt.Sprintf("Destroy %s?", resource.Few(going))
	if request.Force {
		w.question += " All that they hold is deleted with them."
	}
	if err := w.conclude(ctx); err != nil || !request.DryRun || a.noWait {
		return err
	}
	a.log.say(green, "All of it could be destroyed. Nothing was changed.")
	return nil
}
