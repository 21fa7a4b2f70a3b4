package resource

// Action is what a request asks for.
type Action string

// The actions. Plan only shows what an apply would do.
const (
	Apply    Action = "apply"
	Destroy  Action = "destroy"
	Stop     Action = "stop"
	Start    Action = "start"
	Check    Action = "check"
	PlanOnly Action = "plan"
	Adopt    Action = "adopt"
	Release  Action = "release"
)

// Actions lists everything that a run can do.
var Actions = []Action{Apply, Destroy, Stop, Start, Check, PlanOnly, Adopt, Release}

// Promote is an apply that takes its inputs from another resource. Only a request has it: its run is an apply.
const Promote Action = "promote"

// traits is what the domain knows of an action. The worker has a table of each one's steps.
type traits struct {
	// busy is the resource's status while the run is active. An action without one changes nothing.
	busy Status
	// leaves is the status in which a success retires the resource, if it does.
	leaves Status
	// judgedAs is the action that rules see, if not this one.
	judgedAs Action
	// spec is set if the request may change inputs, description, owner and the like, and creates if also for a free
	// name.
	spec, creates bool
	// power is what the action leaves instances with, if that is all it does.
	power Power
	// needs say why a resource that is neither busy nor retired cannot take the action.
	needs []func(*Resource) error
}

func needs(checks ...func(*Resource) error) []func(*Resource) error { return checks }

var actions = map[Action]traits{
	Apply: {busy: Updating, spec: true, creates: true},
	// A pull request's plan must meet the verdict that its merge will.
	PlanOnly: {spec: true, judgedAs: Apply},
	Adopt:    {busy: Adopting, spec: true, creates: true, needs: needs((*Resource).unmanaged)},
	Destroy:  {busy: Destroying, leaves: Destroyed, needs: needs((*Resource).unprotected)},
	Release: {busy: Releasing, leaves: Released,
		needs: needs((*Resource).created, (*Resource).whole, (*Resource).Releasable)},
	Stop:  {busy: Stopping, power: PowerStopped, needs: needs((*Resource).powered, (*Resource).created)},
	Start: {busy: Starting, power: PowerRunning, needs: needs((*Resource).powered, (*Resource).created)},
	Check: {needs: needs((*Resource).created, (*Resource).whole)},
}

// ReadOnly reports whether the action changes nothing, so that its run stays in the background.
func (a Action) ReadOnly() bool { return actions[a].busy == "" }

// CarriesSpec reports whether a request with this action may change inputs, description, owner and the like.
func (a Action) CarriesSpec() bool { return actions[a].spec }

// Creates reports whether the action can bring a resource into being.
func (a Action) Creates() bool { return actions[a].creates }

// Retires reports whether the action ends Rigger's care of a resource.
func (a Action) Retires() bool { return actions[a].leaves != "" }

// Powers reports whether the action is a stop or a start, which makes no plan.
func (a Action) Powers() bool { return actions[a].power != "" }

// JudgedAs returns the action that rules see.
func (a Action) JudgedAs() Action {
	other := actions[a].judgedAs
	if other != "" {
		return other
	}
	return a
}

// Converges reports whether the action plans to make the objects what the inputs say.
func (a Action) Converges() bool { return a.JudgedAs() == Apply }
