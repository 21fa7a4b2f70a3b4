package e2e

import (
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func operate(name, operation string) client.Request {
	return client.Request{Action: client.Apply, Name: name, Operation: operation}
}

func replace(name string, addresses ...string) client.Request {
	return client.Request{Action: client.Apply, Name: name, Replace: addresses}
}

func allowed(request client.Request) client.Request {
	request.AllowReplace = true
	return request
}

// changesOf lists a plan's changes as "ACTION ADDRESS".
func changesOf(run *client.Run) (changes []string) {
	for _, change := range run.Plan.Changes {
		changes = append(changes, string(change.Action)+" "+change.Address)
	}
	return changes
}

func (s *stack) password(name string) string {
	s.t.Helper()
	secrets, err := s.a.Secrets(s.t.Context(), name)
	require.NoError(s.t, err)
	return secrets["password"].(string)
}

func (s *stack) retry(run *client.Run) *client.Run {
	s.t.Helper()
	accepted, err := s.a.Retry(s.t.Context(), run.ID)
	require.NoError(s.t, err)
	return accepted.Run
}

const keysModule = `
resource "random_password" "this" { length = 20 }
resource "random_id" "spare" {
  count       = 0
  byte_length = 4
}
module "shard" {
  source   = "./shard"
  for_each = toset(["a.b", "c"])
}
output "password" {
  value     = random_password.this.result
  sensitive = true
}
`

func TestMainPathAnOperationReplacesItsObjectsOnce(t *testing.T) {
	s := sharedStack(t)
	const name = "operated"
	s.publish(folder(t, "module/main.tf", keysModule, "module/shard/main.tf", `resource "terraform_data" "key" { count = 2 }`,
		"blueprint.yaml", "name: keys\noperations:\n"+
			"  rotate: {title: Rotate the keys, replace: [random_password.this, random_id.spare, module.shard.terraform_data.key]}"))
	s.do(from("keys", name, nil))
	first := s.password(name)
	require.Contains(t, s.as(s.a, "objects", name), `module.shard["a.b"].terraform_data.key[1]`)
	require.Regexp(t, `rotate +Rotate the keys`, s.as(s.a, "operate", name))

	run := s.await(&client.Run{ID: s.as(s.a, "operate", name, " Rotate", "--no-wait")}, client.RunSucceeded)
	require.Equal(t, "Rotate the keys", run.Title)
	require.Equal(t, []int{5, 0, 5}, []int{run.Plan.Add, run.Plan.Change, run.Plan.Destroy})
	second := s.password(name)
	require.NotEqual(t, first, second)
	require.NotContains(t, s.log(run), second)

	preview := replace(name, `module.shard["c"].terraform_data.key`)
	preview.Action = client.PlanOnly
	require.Equal(t,
		[]string{`replace module.shard["c"].terraform_data.key[0]`, `replace module.shard["c"].terraform_data.key[1]`},
		changesOf(s.do(preview)))

	missed := s.await(s.submit(s.a, replace(name, "random_password.this", "random_id.spare")), client.RunFailed)
	require.Equal(t, "no_such_object", missed.Error.Code)
	require.Equal(t, second, s.password(name))
}

func TestTheDatabaseAndVaultAgreeOnThePasswordHoweverARotationEnds(t *testing.T) {
	s := newStack(t)
	const name = "rotated"
	request := from("aws-rds-postgres", name, nil)
	request.Deliver, request.Protected = &client.Deliver{VaultPath: name}, new(true)
	s.do(request)
	modifies := faultproxy.Action("ModifyDBInstance").Mentioning("MasterUserPassword")
	lastSent := func() string {
		calls := s.aws.Calls(modifies)
		form, err := url.ParseQuery(calls[len(calls)-1].Body)
		require.NoError(t, err)
		return form.Get("MasterUserPassword")
	}
	var runs []*client.Run
	passwords := []string{s.password(name)}
	holds := func(password string) {
		t.Helper()
		secret, err := vaultAs(t, "team-a").KVv2("secret").Get(t.Context(), "rigger/apps/team-a/"+name)
		require.NoError(t, err)
		require.Equal(t, []any{password, password}, []any{secret.Data["password"], s.password(name)})
		require.Contains(t, secret.Data["url"], password)
	}
	rotated := func(run *client.Run) {
		t.Helper()
		require.NotContains(t, passwords, lastSent())
		runs, passwords = append(runs, run), append(passwords, lastSent())
		holds(lastSent())
	}

	run := s.do(operate(name, "rotate"))
	require.Equal(t, []string{"update aws_db_instance.this", "replace random_password.this"}, changesOf(run))
	rotated(run)

	// RDS refuses the new password, so the old one stays in force until an apply finishes the rotation.
	refusal := s.aws.Inject(modifies, faultproxy.AWSError(http.StatusBadRequest, "InvalidParameterValue", "No."),
		faultproxy.Always)
	runs = append(runs, s.await(s.submit(s.a, operate(name, "rotate")), client.RunFailed))
	refusal.Remove()
	holds(passwords[1])
	const doubt = "cannot tell whether aws_db_instance.this took its new password"
	doubted := func(run *client.Run) {
		t.Helper()
		require.Contains(t, strings.Join(run.Effects, " "), doubt)
		require.Contains(t, s.get(name).Error.Message, doubt)
	}
	doubted(runs[1])
	// A change that leaves the database alone does not end the doubt.
	s.as(s.a, "unprotect", name)
	require.Equal(t, client.Failed, s.get(name).Status)
	doubted(runs[1])
	run = s.do(action(name, client.Apply))
	require.Equal(t, []string{"update aws_db_instance.this"}, changesOf(run))
	require.Nil(t, s.get(name).Error)
	rotated(run)

	// RDS has taken the new password, and the wait for it fails or is cancelled.
	interrupt := func(fault faultproxy.Fault) *client.Run {
		reply := s.aws.Inject(modifies, faultproxy.HoldReply(), 1)
		run := s.submit(s.a, operate(name, "rotate"))
		struck(t, reply)
		wait := s.aws.Inject(faultproxy.Action("DescribeDBInstances"), fault, 1)
		reply.Remove()
		struck(t, wait)
		return run
	}
	rotated(s.await(interrupt(faultproxy.AWSError(http.StatusBadRequest, "InvalidParameterValue", "No.")), client.RunFailed))
	require.NotContains(t, s.get(name).Error.Message, "Vault")
	run = interrupt(faultproxy.HoldRequest())
	s.as(s.a, "cancel", run.ID)
	rotated(s.await(run, client.RunCancelled))

	// The run is cancelled before RDS's answer comes.
	unheard := s.aws.Inject(modifies, faultproxy.HoldReply(), 1)
	run = s.submit(s.a, operate(name, "rotate"))
	struck(t, unheard)
	s.as(s.a, "cancel", run.ID)
	doubted(s.await(run, client.RunCancelled))
	rotated(s.do(action(name, client.Apply)))

	// RDS has taken the new password, and the worker dies before it hears so.
	reply := s.aws.Inject(modifies, faultproxy.HoldReply(), 1)
	run = s.submit(s.a, operate(name, "rotate"))
	struck(t, reply)
	taken := lastSent()
	s.quickTakeover()
	require.Equal(t, 2, s.await(run, client.RunSucceeded).Attempt)
	require.Equal(t, taken, lastSent())
	rotated(run)

	require.True(t, s.do(action(name, client.Apply)).Plan.Empty())
	workerLog, err := os.ReadFile(s.worker.Log)
	require.NoError(t, err)
	for _, password := range passwords {
		require.NotContains(t, string(workerLog), password)
		for _, run := range runs {
			require.NotContains(t, s.log(run), password)
		}
	}
}

func TestARotationThatVaultRefusesSaysThatVaultIsBehind(t *testing.T) {
	vault := sandboxtest.Proxy(t, servers.VaultAddr)
	s := newStack(t, func(c *config.Config) { c.Vault.Address = vault.URL })
	const name, behind = "undelivered", "Vault still has the secrets from before"
	s.publish(folder(t, "module/main.tf", keysModule, "module/shard/main.tf", `resource "terraform_data" "key" {}`,
		"blueprint.yaml", "name: keys"))
	request := from("keys", name, nil)
	request.Deliver = &client.Deliver{VaultPath: name}
	s.do(request)

	refusal := vault.Inject(faultproxy.Route(http.MethodPut, "/v1/secret/data/rigger/apps/team-a/"+name),
		faultproxy.Answer(http.StatusForbidden, nil, `{"errors":["permission denied"]}`), faultproxy.Always)
	failed := s.await(s.submit(s.a, replace(name, "random_password.this")), client.RunFailed)
	require.Contains(t, strings.Join(failed.Effects, " "), behind)
	require.Contains(t, s.get(name).Error.Message, behind)

	refusal.Remove()
	s.do(action(name, client.Apply))
	secret, err := vaultAs(t, "team-a").KVv2("secret").Get(t.Context(), "rigger/apps/team-a/"+name)
	require.NoError(t, err)
	require.Equal(t, []any{s.password(name), client.Ready}, []any{secret.Data["password"], s.get(name).Status})
}

func TestAnInstanceIsRebuiltOnceAndStaysStopped(t *testing.T) {
	s := newStack(t)
	const name = "rebuilt"
	id := s.do(instance(name)).ResourceID
	states := func() (all []types.InstanceStateName) {
		for _, launched := range instancesOf(t, id) {
			all = append(all, launched.State.Name)
		}
		slices.Sort(all)
		return all
	}
	held := s.await(s.submit(s.a, operate(name, "rebuild")), client.RunWaiting)
	require.Equal(t, []string{"replace aws_instance.this"}, changesOf(held))

	reply := s.aws.Inject(launches, faultproxy.HoldReply(), 1)
	_, err := s.a.Approve(t.Context(), held.ID, client.Decision{})
	require.NoError(t, err)
	struck(t, reply)
	s.quickTakeover()
	s.await(held, client.RunSucceeded)
	require.Equal(t, []types.InstanceStateName{"running", "terminated"}, states())

	s.do(action(name, client.Stop))
	resized := allowed(operate(name, "rebuild"))
	resized.Inputs = map[string]any{"instance_type": "t3.small"}
	require.Equal(t, "Rebuild the instance and resize to t3.small", s.do(resized).Title)
	require.Equal(t, []types.InstanceStateName{"stopped", "terminated", "terminated"}, states())
	require.Equal(t, []any{client.Stopped, "t3.small"}, []any{s.get(name).Status, s.get(name).InstanceType})

	s.as(s.a, "protect", name)
	require.Equal(t, "protected", s.await(s.submit(s.a, allowed(operate(name, "rebuild"))), client.RunFailed).Error.Code)
	require.True(t, s.do(action(name, client.Apply)).Plan.Empty())
}

func TestAGoogleInstanceIsRebuiltAndStaysStopped(t *testing.T) {
	proxy := sandboxtest.Proxy(t, servers.Google.Endpoint)
	s := newStack(t, withGoogle, func(c *config.Config) {
		c.Defaults.InstanceTypes, c.GCP.Endpoint = []string{"e2-*"}, proxy.URL
	})
	const name = "g-rebuilt"
	request := inGoogle("gcp-compute-instance", name)
	request.Inputs = map[string]any{"instance_type": "e2-small"}
	s.do(request)
	route := "/compute/v1/" + s.get(name).Outputs["instance_id"].(string)
	first := google(t, http.MethodGet, route, nil)["id"]

	// The successor has the same name, so only the run's note tells it from the instance that was to go.
	s.do(action(name, client.Stop))
	inserts := faultproxy.Route(http.MethodPost, path.Dir(route))
	reply := proxy.Inject(inserts, faultproxy.HoldReply(), 1)
	run := s.submit(s.a, allowed(operate(name, "rebuild")))
	struck(t, reply)
	s.quickTakeover()
	s.await(run, client.RunSucceeded)
	require.Len(t, proxy.Calls(inserts), 2)
	require.Len(t, proxy.Calls(faultproxy.Route(http.MethodDelete, route)), 1)

	s.do(change(name, "instance_type", "e2-medium"))
	found := google(t, http.MethodGet, route, nil)
	require.NotEqual(t, first, found["id"])
	require.Equal(t, []any{"TERMINATED", "e2-medium"}, []any{found["status"], path.Base(found["machineType"].(string))})
	s.as(s.a, "protect", name)
	require.Equal(t, "protected", s.await(s.submit(s.a, allowed(operate(name, "rebuild"))), client.RunFailed).Error.Code)
}

func TestAnInstanceOfAnOlderBlueprintIsUpgradedUnchangedAndRebuilt(t *testing.T) {
	s := newStack(t)
	const name = "elder-web"
	publish := func(version string) {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS(version+"aws-ec2")))
		text, err := os.ReadFile(path.Join(dir, "blueprint.yaml"))
		require.NoError(t, err)
		renamed := strings.Replace(string(text), "name: aws-ec2", "name: our-ec2", 1)
		require.NoError(t, os.WriteFile(path.Join(dir, "blueprint.yaml"), []byte(renamed), 0o644))
		s.publish(dir)
	}
	publish("../../internal/blueprint/testdata/30017da/")
	id := s.do(from("our-ec2", name, map[string]any{"instance_type": "t3.micro"})).ResourceID
	publish("../../templates/")
	_, said, _ := s.cli(s.a, "operate", name, "rebuild")
	require.Contains(t, said, "upgraded")

	upgrade := action(name, client.Apply)
	upgrade.Upgrade = true
	require.Zero(t, s.do(upgrade).Plan.Destroy)
	require.Equal(t, []string{"replace aws_instance.this"}, changesOf(s.do(allowed(operate(name, "rebuild")))))
	require.Len(t, instancesOf(t, id), 2)
}

func TestASuccessorWithTheSameIDIsNotReplacedAgain(t *testing.T) {
	s := newStack(t)
	const name = "same-id"
	s.offer("topic", `
variable "name" { type = string }
resource "aws_sns_topic" "this" { name = var.name }`)
	s.do(from("topic", name, nil))
	creates, deletes := faultproxy.Action("CreateTopic"), faultproxy.Action("DeleteTopic")

	reply := s.aws.Inject(creates, faultproxy.HoldReply(), 1)
	run := s.submit(s.a, replace(name, "aws_sns_topic.this"))
	struck(t, reply)
	s.quickTakeover()
	s.await(run, client.RunSucceeded)
	require.Len(t, s.aws.Calls(deletes), 1)

	// A worker that dies before the deletion leaves the replacement to the next.
	request := s.aws.Inject(deletes, faultproxy.HoldRequest(), 1)
	run = s.submit(s.a, replace(name, "aws_sns_topic.this"))
	struck(t, request)
	s.quickTakeover()
	s.await(run, client.RunSucceeded)
	require.Len(t, s.aws.Calls(creates), 3)

	// A later apply does not take up what failed, and a retry does.
	denial := s.aws.Inject(deletes, faultproxy.AWSError(http.StatusBadRequest, "InvalidParameter", "No."), faultproxy.Always)
	failed := s.await(s.submit(s.a, replace(name, "aws_sns_topic.this")), client.RunFailed)
	denial.Remove()
	require.Empty(t, failed.Effects)
	require.True(t, s.do(action(name, client.Apply)).Plan.Empty())
	s.await(s.retry(failed), client.RunSucceeded)
	require.Len(t, s.aws.Calls(creates), 4)
}

func TestAnActionIsInvokedAtMostOnce(t *testing.T) {
	s := newStack(t)
	const name = "invoked"
	s.offer("haltable", `
data "aws_ssm_parameter" "image" { name = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64" }
resource "aws_instance" "this" {
  ami           = data.aws_ssm_parameter.image.insecure_value
  instance_type = "t3.micro"
}
action "aws_ec2_stop_instance" "this" {
  config { instance_id = aws_instance.this.id }
}
action "aws_ec2_stop_instance" "never" {
  count = 0
  config { instance_id = aws_instance.this.id }
}
output "id" { value = aws_instance.this.id }`,
		"operations:", "  halt: {title: Halt, invoke: action.aws_ec2_stop_instance.this}",
		"  never: {invoke: action.aws_ec2_stop_instance.never}")
	id := s.do(from("haltable", name, nil)).ResourceID
	stops := faultproxy.Action("StopInstances")

	preview := operate(name, "halt")
	preview.Preview = true
	run := s.await(s.submit(s.a, preview), client.RunWaiting)
	require.Len(t, run.Plan.Actions, 1)
	require.Equal(t, s.get(name).Outputs["id"], run.Plan.Actions[0].Values["instance_id"])
	require.Empty(t, s.aws.Calls(stops))

	request := s.aws.Inject(stops, faultproxy.HoldRequest(), 1)
	_, err := s.a.Approve(t.Context(), run.ID, client.Decision{})
	require.NoError(t, err)
	struck(t, request)
	s.quickTakeover()
	run = s.await(run, client.RunFailed)
	require.Equal(t, "invoke_unsure", run.Error.Code)
	require.Len(t, s.aws.Calls(stops), 1)
	onlyInstance(t, id, types.InstanceStateNameRunning)

	again := s.await(s.retry(run), client.RunWaiting)
	_, err = s.a.Approve(t.Context(), again.ID, client.Decision{})
	require.NoError(t, err)
	require.Equal(t, "Halt", s.await(again, client.RunSucceeded).Title)
	onlyInstance(t, id, types.InstanceStateNameStopped)
	require.NotContains(t, s.log(again), "Warning")
	require.Empty(t, s.do(action(name, client.Apply)).Plan.Actions)
	require.Len(t, s.aws.Calls(stops), 2)
	require.Equal(t, "no_such_object", s.await(s.submit(s.a, operate(name, "never")), client.RunFailed).Error.Code)
}

func TestAnActionOnAnotherOwnersInstanceWaitsForThatOwner(t *testing.T) {
	s := newStack(t)
	id := s.do(instance("theirs")).ResourceID
	s.offer("halter", `
variable "target" { type = string }
action "aws_ec2_stop_instance" "this" {
  config { instance_id = var.target }
}`, "operations: {halt: {invoke: action.aws_ec2_stop_instance.this}}")
	request := forB("halter", "meddler", map[string]any{"target": s.get("theirs").Outputs["instance_id"]})
	s.await(s.submit(s.b, request), client.RunSucceeded)

	run := s.await(s.submit(s.b, operate("meddler", "halt")), client.RunWaiting)
	require.Equal(t, teamA, run.Approval.Reviews[0].Owner)
	onlyInstance(t, id, types.InstanceStateNameRunning)
	s.as(s.a, "approve", run.ID)
	s.await(run, client.RunSucceeded)
	onlyInstance(t, id, types.InstanceStateNameStopped)
}
