package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

func init() { benchmarks["sweep"] = sweep }

// sweep holds one sweep of a fleet that nobody has touched against a plain plan of each instance. Rigger creates the
// first instance; the others are copies of it, in moto and in the database. They share one security group.
func sweep(ctx context.Context, s *session) ([]row, error) {
	r, err := s.start(ctx, sandbox.Options{})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	db, err := pgxpool.New(ctx, r.DatabaseURL)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	group, err := ec2.NewFromConfig(r.AWS.SDK(region)).CreateSecurityGroup(ctx,
		&ec2.CreateSecurityGroupInput{GroupName: new("shared"), Description: new("Shared")})
	if err != nil {
		return nil, err
	}
	request := instance("original")
	request.Inputs["create_security_group"], request.Inputs["security_group_ids"] = false, []any{*group.GroupId}
	original, err := r.do(ctx, request)
	if err != nil {
		return nil, err
	}
	plan, err := r.samplePlans(ctx, request, s.size(3, 1))
	if err != nil {
		return nil, err
	}
	_, callsForOne, err := r.sweepOnce(ctx, db)
	if err != nil {
		return nil, err
	}
	count := s.size(1000, 20)
	if err := r.copyInstance(ctx, db, original, *group.GroupId, count-1); err != nil {
		return nil, err
	}
	cpu, calls, err := r.sweepOnce(ctx, db)
	if err != nil {
		return nil, err
	}
	return []row{
		share(fmt.Sprintf("Sweep of %d unchanged instances, CPU, against as many plans", count),
			cpu, time.Duration(count)*plan, 1.0/500),
		{measure: "That sweep, calls to AWS, against a sweep of one", rigger: fmt.Sprint(
			len(calls),
		), baseline: fmt.Sprint(len(callsForOne))},
		exactly("Of those calls, the ones that do not fetch a list's next page",
			len(slices.DeleteFunc(calls, nextPage)), len(callsForOne)),
	}, nil
}

func nextPage(call faultproxy.Call) bool {
	return strings.Contains(call.Body, "NextToken") || strings.Contains(call.Body, "PaginationToken")
}

// samplePlans returns the median CPU of a plain plan that finds nothing to change.
func (r *rig) samplePlans(ctx context.Context, request client.Request, sample int) (time.Duration, error) {
	engine, err := r.baselineEngine(ctx)
	if err != nil {
		return 0, err
	}
	job, err := r.newPlainJob(engine, request, nil)
	if err == nil {
		_, err = job.run(ctx, "init", "apply")
	}
	costs := make([]cost, sample)
	for i := 0; err == nil && i < sample; i++ {
		costs[i], err = job.exec(ctx, "plan", "-input=false", "-detailed-exitcode")
	}
	return medianCost(costs).cpu, err
}

// sweepOnce starts a new worker, which sweeps at once, and returns its CPU, start-up included, and its calls to AWS.
func (r *rig) sweepOnce(ctx context.Context, db *pgxpool.Pool) (cpu time.Duration, calls []faultproxy.Call, err error) {
	r.Worker.Stop(syscall.SIGTERM, time.Minute)
	proxy, err := faultproxy.Start(r.AWS.Endpoint)
	if err != nil {
		return 0, nil, err
	}
	defer proxy.Close()
	// The last thing that a sweep does is to drop the strays that it did not see.
	_, err = db.Exec(ctx,
		fmt.Sprintf(`DELETE FROM turns WHERE task = 'sweep'; INSERT INTO strays VALUES ('%s', '%s', 'marker', '', '')`,
			sandbox.AccountID, region))
	if err != nil {
		return 0, nil, err
	}
	r.Worker, err = r.StartWorker(func(c *config.Config) { c.AWS.Endpoint, c.AWS.HTTPProxy = proxy.URL, proxy.URL })
	if err != nil {
		return 0, nil, err
	}
	defer r.Worker.Stop(syscall.SIGTERM, time.Minute)
	ctx, cancel := context.WithTimeout(ctx, r.Config.Worker.PlanTimeout)
	defer cancel()
	var marked, alarms int
	for marked = 1; marked > 0 && err == nil; {
		err = errors.Join(periodic.Sleep(ctx, 200*time.Millisecond), db.QueryRow(ctx, `
			SELECT count(*) FILTER (WHERE cloud_id = 'marker'), count(*) + (SELECT count(*) FROM runs WHERE action = 'check') FROM strays`).
			Scan(&marked, &alarms))
	}
	if err == nil && alarms > 0 {
		err = fmt.Errorf("the sweep took %d untouched instances for strays or suspects", alarms)
	}
	return cpuTime(r.Worker.PID()), proxy.Calls(faultproxy.Any), err
}

// copyInstance launches instances like the original's, and gives each the rows that its own apply would have left. Its
// fingerprint comes from the original's state with the ids changed, never from what moto lists.
func (r *rig) copyInstance(ctx context.Context, db *pgxpool.Pool, original *client.Run, group string, count int) error {
	attributes, err := r.instanceInState(ctx, original.ResourceName)
	if err != nil {
		return err
	}
	if err := seed(ctx, r.DatabaseURL, original, count); err != nil {
		return err
	}
	client, began := ec2.NewFromConfig(r.AWS.SDK(region)), time.Now()
	for n := 1; n <= count; n++ {
		res := &resource.Resource{InstanceType: "t3.micro"}
		if err := db.QueryRow(ctx, `SELECT id, owner FROM resources WHERE name = $1`, seededName(n)).
			Scan(&res.ID, &res.Owner); err != nil {
			return err
		}
		tags := map[string]any{"Name": seededName(n), resource.TagID: res.ID, resource.TagOwner: res.Owner}
		tagging := types.TagSpecification{ResourceType: types.ResourceTypeInstance}
		for key, value := range tags {
			tagging.Tags = append(tagging.Tags, types.Tag{Key: &key, Value: new(fmt.Sprint(value))})
		}
		launched, err := client.RunInstances(ctx, &ec2.RunInstancesInput{
			ImageId:      new(fmt.Sprint(attributes["ami"])),
			InstanceType: types.InstanceTypeT3Micro, SecurityGroupIds: []string{group},
			MinCount: new(int32(1)), MaxCount: new(int32(1)), TagSpecifications: []types.TagSpecification{tagging},
		})
		if err != nil {
			return err
		}
		id := *launched.Instances[0].InstanceId
		maps.Copy(attributes, map[string]any{"id": id, "tags_all": tags})
		known := res.Fingerprint([]resource.Snapshot{{Type: "aws_instance", Attributes: attributes}}, nil)
		// The copied state is sealed for the original, so a sweep that opened it would fail.
		_, err = db.Exec(ctx, `
			WITH watched AS (UPDATE resources SET watch = watch || jsonb_build_object('known', $2::text, 'access', jsonb_build_object($3::text, '{}'::jsonb)) WHERE id = $1)
			INSERT INTO states SELECT $1, 1, serial, size, source, '', sealed, ARRAY[$3::text] FROM states WHERE resource_id = $4 ORDER BY version DESC LIMIT 1`,
			res.ID, string(known), id, original.ResourceID)
		if err != nil {
			return err
		}
	}
	log.Printf("Launched %d instances in %s", count, span(time.Since(began)))
	return nil
}

func (r *rig) instanceInState(ctx context.Context, name string) (map[string]any, error) {
	text, err := r.admin.State(ctx, name, 0)
	if err != nil {
		return nil, err
	}
	var state struct {
		Resources []struct {
			Type      string
			Instances []struct{ Attributes map[string]any }
		}
	}
	if err := json.Unmarshal(text, &state); err != nil {
		return nil, err
	}
	for _, entry := range state.Resources {
		if entry.Type == "aws_instance" {
			return entry.Instances[0].Attributes, nil
		}
	}
	return nil, fmt.Errorf("the state of %s has no instance", name)
}
