package sandbox

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rigger/rigger/sandbox/process"
)

func (o *Options) checkPortal() (err error) {
	if o.Demo && (o.Portal == "" || o.ServicesOnly) {
		return errors.New("the demo needs the portal, the API and a worker: give --portal and leave out --services-only")
	}
	if o.Portal == "" {
		return nil
	}
	o.Portal, err = filepath.Abs(o.Portal)
	if err != nil {
		return err
	}
	if !exists(filepath.Join(o.Portal, "backstage-module", "node_modules")) {
		return fmt.Errorf("%s is not a checkout with a built portal: run `make portal` in one", o.Portal)
	}
	return nil
}

func (s *Sandbox) startPortal(ctx context.Context) error {
	if s.options.Portal == "" {
		return nil
	}
	s.say("Starting the portal")
	s.mu.Lock()
	portal, err := s.startChild("portal", process.Spec{
		Path: s.Tools.Bin("node"), Args: []string{"portal/start.js"},
		Dir: filepath.Join(s.options.Portal, "backstage-module"),
		Env: s.Tools.Env(s.folder.path(runFolder), append(s.portalForge(),
			"PORTAL_PORT="+portOf(strings.TrimPrefix(s.PortalURL, "http://")),
			"PORTAL_DATABASE_URL="+s.Postgres.URL("postgres"),
			"RIGGER_URL="+s.APIURL,
			"RIGGER_EVENTS_TOKEN="+s.Config.Backstage.EventsToken,
			"RIGGER_TEMPLATES="+filepath.Join(s.options.Portal, "templates"),
		)...),
	})
	s.mu.Unlock()
	if err != nil {
		return err
	}
	return portal.Await(ctx, answers(s.PortalURL+"/.backstage/health/v1/readiness"))
}
