package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/sandbox"
)

const (
	catalogLimit    = 2 * time.Second
	catalogPoll     = 50 * time.Millisecond
	catalogPatience = 2 * time.Minute
)

func init() { benchmarks["catalog"] = catalog }

// catalog times how long after a run's end the portal's catalog shows the resource's new status.
func catalog(ctx context.Context, s *session) ([]row, error) {
	r, err := s.start(ctx, sandbox.Options{Portal: s.portal})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var guest struct{ BackstageIdentity struct{ Token string } }
	if err := poll(ctx, func() error {
		return fetch(ctx, r.PortalURL+"/api/auth/guest/refresh", "", &guest)
	}); err != nil {
		return nil, err
	}
	token := guest.BackstageIdentity.Token
	if _, err := r.catalogLag(ctx, token, instance("switched")); err != nil {
		return nil, err
	}

	var rows []row
	for _, kind := range []struct {
		name    string
		request func(i int) client.Request
	}{
		{"stop or start", func(i int) client.Request {
			return client.Request{Action: []client.Action{client.Stop, client.Start}[i%2], Name: "switched"}
		}},
		// A bucket is made so quickly that the catalog has the least time to learn of the new entity.
		{"create", func(i int) client.Request {
			return client.Request{Action: client.Apply, Name: fmt.Sprint("bench-bucket-",
				i), Region: region, Owner: owner, Blueprint: "aws-s3-bucket"}
		}},
	} {
		var lags []time.Duration
		for i := range s.size(7, 2) {
			lag, err := r.catalogLag(ctx, token, kind.request(i))
			if err != nil {
				return rows, err
			}
			lags = append(lags, lag)
		}
		log.Printf("After each %s: %v", kind.name, lags)
		rows = append(rows, row{
			measure: "From a finished " + kind.name + " to its status in the catalog", rigger: span(median(lags)),
			target: "at most " + span(catalogLimit), met: median(lags) <= catalogLimit,
		})
	}
	return rows, nil
}

// catalogLag carries out a request that changes a resource's status.
func (r *rig) catalogLag(ctx context.Context, token string, request client.Request) (time.Duration, error) {
	run, err := r.do(ctx, request)
	if err != nil {
		return 0, err
	}
	res, err := r.admin.Resource(ctx, request.Name)
	if err != nil {
		return 0, err
	}
	err = poll(ctx, func() error {
		var entity struct {
			Metadata struct{ Labels map[string]string }
		}
		err := fetch(ctx, r.PortalURL+"/api/catalog/entities/by-name/resource/default/"+res.Name, token, &entity)
		if shown := entity.Metadata.Labels["rigger/status"]; err == nil && shown != string(res.Status) {
			err = fmt.Errorf("the catalog shows %s as %q, not as %s", res.Name, shown, res.Status)
		}
		return err
	})
	return time.Since(*run.FinishedAt), err
}

// poll repeats try until it succeeds, and returns its last error if it never does.
func poll(ctx context.Context, try func() error) error {
	for deadline := time.Now().Add(catalogPatience); ; time.Sleep(catalogPoll) {
		if err := try(); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
