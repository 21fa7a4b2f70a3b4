package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/service/servicetest"
)

// offerBreach publishes a module as NAME, as NAME-lax with the other default, and in NAME-stack.
func (s *stack) offerBreach(b servicetest.Breach) {
	s.publish(folder(s.t, "blueprint.yaml", "name: "+b.Name, "module/main.tf", b.Module(false)))
	s.publish(folder(s.t, "blueprint.yaml", "name: "+b.Name+"-lax", "module/main.tf", b.Module(true)))
	s.publish(folder(s.t, "blueprint.yaml", b.Stack()))
}

// deniesAll takes a denial on arrival or once there is a plan. The runs go side by side.
func (s *stack) deniesAll(words string, requests ...client.Request) {
	s.t.Helper()
	var runs []*client.Run
	for _, request := range requests {
		accepted, err := s.a.Submit(s.t.Context(), request)
		if err != nil {
			require.ErrorContains(s.t, err, words, request.Name)
			continue
		}
		runs = append(runs, accepted.Run)
	}
	for _, run := range runs {
		require.Contains(s.t, s.await(run, client.RunFailed).Error.Message, words)
	}
}

func TestTheManualsRecipesHoldWithRealPlans(t *testing.T) {
	recipe := func(heading string) config.Policy { return servicetest.Recipe(t, "../..", heading) }
	s := newStack(t, widely(t), func(c *config.Config) {
		for _, heading := range []string{"No public buckets", "No ingress from anywhere", "Encryption everywhere"} {
			c.Rules = append(c.Rules, recipe(heading).Rules...)
		}
		c.Defaults.Tags = recipe("A cost centre on every object").Defaults.Tags
		c.Environments = recipe(servicetest.ApproversRecipe).Environments
		prod := c.Environments["prod"]
		prod.Approvers = []string{servicetest.TeamB}
		c.Environments["prod"] = prod
	})
	lax := map[string]any{"lax": true}

	sound := []*client.Run{s.submit(s.a, instance("recipe-web")), s.submit(s.a, bucket("recipe-store"))}
	for _, b := range servicetest.Breaches {
		s.offerBreach(b)
		sound = append(sound, s.submit(s.a, from(b.Name, b.Name, nil)))
		s.deniesAll(b.Denial, from(b.Name, b.Name+"-direct", lax), from(b.Name+"-lax", b.Name+"-default", nil),
			from(b.Name+"-stack", b.Name+"-stacked", lax))
	}
	for _, run := range sound {
		s.await(run, client.RunSucceeded)
	}
	for _, b := range servicetest.Breaches {
		s.deniesAll(b.Denial, change(b.Name, "lax", true))
	}
	t.Log("The shipped blueprints are held to them too.")
	plain := instance("recipe-plain")
	plain.Inputs["disk_encrypted"] = false
	s.deniesAll("must be encrypted", plain)
	s.deniesAll("must block all public access", change("recipe-store", "harden", false))
	s.deniesAll("contradicts the tag", change("recipe-store", "tags", map[string]any{"cost-centre": "nobody"}))

	t.Log("Two people approve in prod.")
	inProd := func(blueprint, name string, inputs map[string]any) client.Request {
		request := from(blueprint, name, inputs)
		request.Environment = "prod"
		return request
	}
	approve := func(by *client.Client, run *client.Run) {
		s.await(run, client.RunWaiting)
		_, err := by.Approve(t.Context(), run.ID, client.Decision{})
		require.NoError(t, err)
	}
	direct := s.submit(s.a, inProd("free-topic", "recipe-prod", nil))
	stacked := s.submit(s.a, inProd("free-topic-stack", "recipe-prod-stack", nil))
	for _, run := range []*client.Run{direct, stacked} {
		approve(s.b, run)
		approve(s.admin, run)
		s.await(run, client.RunSucceeded)
	}
	late := s.submit(s.a, action("recipe-prod", client.Destroy))
	approve(s.b, late)

	t.Log("A freeze begins between the two approvals.")
	frozen := func(c *config.Config) { c.Rules = recipe(servicetest.FreezeRecipe).Rules }
	s.api.Kill()
	s.worker.Kill()
	s.api, s.worker = s.startAPI(frozen), s.startWorker(frozen)
	approve(s.admin, late)
	require.Contains(t, s.await(late, client.RunFailed).Error.Message, "Only those on call")
	s.deniesAll("Only those on call", inProd("free-topic", "recipe-frozen", nil),
		inProd("open-group-lax", "recipe-frozen-default", nil), inProd("free-topic-stack", "recipe-frozen-stack", nil))
}
