package simulate

import (
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

const (
	once     = "no item is applied twice"
	inOrder  = "no item goes before what it follows"
	devFirst = "dev goes before prod"
	stops    = "nothing starts after a stop"
	freed    = "no name stays reserved after its batch"
	together = "no member outlives its stack"
	truthful = "a stack's record says what exists"
)

// steering is what people have told the batches. The rules go by this, and not by what the batches have noted.
type steering struct {
	// halted has the batches that are paused or cancelled, and reviewed those that a reviewer has approved.
	halted, reviewed map[string]bool
	// forgiven has the runs that had ended badly when their batch was resumed.
	forgiven map[string]bool
	// judged has the runs whose start has been judged.
	judged []string
}

func newSteering() steering {
	return steering{halted: map[string]bool{}, reviewed: map[string]bool{}, forgiven: map[string]bool{}, judged: []string{}}
}

func (g *game) noteApproval(by resource.Caller, batchID string) {
	if isReviewer(by.User) && batchID != "" {
		g.reviewed[batchID] = true
	}
}

func (g *game) noteResumption(batchID string) {
	g.halted[batchID] = false
	for _, id := range g.column(`SELECT id::text FROM runs WHERE batch_id = $1 AND status IN ('failed', 'cancelled')`, batchID) {
		g.forgiven[id] = true
	}
}

// reviewedInBatch reports whether a reviewer has approved the batch of a run, or the one that its stack is an item of.
func (g *game) reviewedInBatch(run *resource.Run) bool {
	if run.BatchID == "" || g.reviewed[run.BatchID] {
		return run.BatchID != ""
	}
	leader := g.batch(run.BatchID).RunID
	return leader != "" && g.reviewedInBatch(g.run(leader))
}

// judgeTurns judges the start of each item's run that is new. It is called before a worker can take that.
func (g *game) judgeTurns() {
	for _, id := range g.column(`
		SELECT id::text FROM runs WHERE batch_id <> '' AND action <> 'plan' AND id::text <> ALL ($1) ORDER BY seq`, g.judged) {
		g.judged = append(g.judged, id)
		run := g.run(id)
		b := g.batch(run.BatchID)
		g.counts[fmt.Sprint("turn: ", b.Kind)]++
		g.tell("  %q starts the %s of %s", b.Title, run.Action, run.ResourceName)
		g.hold(!g.halted[b.ID], stops, "%q was paused or cancelled", b.Title)
		g.hold(!b.Preview || b.Direct || b.Confirmation != nil && b.Confirmation.Decision == resource.Approved, guardrails, "a preview was applied unasked")
		g.judgeEarlierTurns(b, run)
		g.judgeOrder(b, run)
	}
}

func (g *game) judgeEarlierTurns(b *resource.Batch, run *resource.Run) {
	for _, id := range g.column(`
		SELECT id::text FROM runs WHERE batch_id = $1 AND action <> 'plan' AND seq < (SELECT seq FROM runs WHERE id = $2)`, b.ID, run.ID) {
		if g.forgiven[id] {
			continue
		}
		earlier := g.run(id)
		g.hold(earlier.ResourceName != run.ResourceName, once, "%s has a second turn", run.ResourceName)
		broken := earlier.Status == resource.RunFailed || earlier.Status == resource.RunCancelled && earlier.CancelledBy != resource.System
		g.hold(!broken || b.KeepGoing, stops, "the run of %s is %s", earlier.ResourceName, earlier.Status)
	}
}

// judgeOrder goes by the references and the environments, and not by the order that the batch has worked out.
func (g *game) judgeOrder(b *resource.Batch, run *resource.Run) {
	var first []string
	switch run.Action {
	case resource.Apply:
		first = g.column(`SELECT unnest(depends_on) FROM runs WHERE id = $1`, run.ID)
	case resource.Destroy:
		first = g.column(`SELECT name FROM resources WHERE NOT retired AND $1 = ANY (depends_on)`, run.ResourceName)
	default:
	}
	for _, item := range b.Items {
		done := item.Status.Well() || item.Status == resource.ItemSkipped && !item.Blocked
		if item.Status == resource.ItemSucceeded {
			done = g.run(item.RunID).Status == resource.RunSucceeded
		}
		// In a rollout, the environments come before the references.
		follows := slices.Contains(first, item.Name) && (b.Kind != resource.BatchRollout || item.Environment == run.Environment)
		g.hold(done || !follows, inOrder, "%s starts while %s is %s", run.ResourceName, item.Name, item.Status)
		g.hold(done || b.Kind != resource.BatchRollout || run.Environment != "prod" || item.Environment != "dev",
			devFirst, "%s starts while %s is %s", run.ResourceName, item.Name, item.Status)
	}
}

func (g *game) judgeBatches() {
	g.judgeTurns()
	held := g.column(`
		SELECT name FROM resources WHERE NOT retired AND reserved_by <> ''
		AND reserved_by NOT IN (SELECT id::text FROM batches WHERE finished_at IS NULL)`)
	g.hold(len(held) == 0, freed, "%v", held)
	left := g.column(`
		SELECT name FROM resources WHERE NOT retired AND stack <> '' AND reserved_by = ''
		AND stack NOT IN (SELECT name FROM resources WHERE NOT retired AND members IS NOT NULL)`)
	g.hold(len(left) == 0, together, "%v", left)
	running := g.column(`
		SELECT resource_name FROM runs JOIN batches ON batches.id::text = batch_id
		WHERE runs.finished_at IS NULL AND batches.finished_at IS NOT NULL`)
	g.hold(len(running) == 0, ends, "the runs of %v outlive their batch", running)
}

// settleBatches answers whatever a batch waits for, and reports whether one was unfinished.
func (g *game) settleBatches() bool {
	ids := g.unfinishedBatches()
	for _, id := range ids {
		switch b := g.batch(id); {
		case b.Status == resource.BatchStopped:
			g.steer(b, "skip")
		case b.PausedBy != "":
			g.steer(b, "resume")
		case b.Waiting():
			// A review may follow the confirmation.
			g.steer(b, "approve")
			g.steer(b, "approve")
		}
	}
	return len(ids) > 0
}

// compareStack holds a stack at rest against its members and the cloud.
func (g *game) compareStack(stack *resource.Resource) {
	live, err := g.Store.MembersByKey(g.ctx, stack.Name)
	g.must(err)
	shown, has := map[string]string{}, map[string]string{}
	for _, member := range stack.Members {
		if member.ID != "" && member.Status != resource.Destroyed {
			shown[member.Member] = fmt.Sprint(member.ID, " ", member.Status)
		}
	}
	for key, member := range live {
		has[key] = fmt.Sprint(member.ID, " ", member.Status)
		g.hold(member.Environment == stack.Environment, truthful, "%s is in another environment", member.Name)
	}
	g.hold(fmt.Sprint(shown) == fmt.Sprint(has), truthful, "%s shows %v, and has %v", stack.Name, shown, has)
	if stack.Status != resource.Ready {
		return
	}
	spare := fmt.Sprint(stack.Inputs["spare"]) == "true"
	g.hold(live["base"] != nil && live["app"] != nil && (live["spare"] != nil) == spare, truthful, "%s is ready with %v", stack.Name, has)
	for _, member := range live {
		g.hold(member.Owner == stack.Owner && (g.touched[member.ID] || g.instanceOf(member) != nil), truthful, "%s is ready, and %s is not", stack.Name, member.Name)
	}
	app := live["app"]
	g.hold(g.touched[app.ID] || app.InstanceType == stack.Inputs["instance_type"], truthful, "%s asks for a %v, and has a %s", stack.Name, stack.Inputs["instance_type"], app.InstanceType)
	g.hold(stack.Outputs["security_group_id"] == app.Outputs["security_group_id"], truthful, "%s shows an old output", stack.Name)
}
