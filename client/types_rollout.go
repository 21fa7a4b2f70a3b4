package client

// Rollout asks to move resources to their blueprints' current versions, and to the newest providers that those allow.
// Without names it covers all that its caller owns and its filters match.
type Rollout struct {
	Blueprint string   `json:"blueprint,omitempty" maxLength:"200"`
	Names     []string `json:"names,omitempty" maxItems:"2000" doc:"Only these resources."`
	Skip      []string `json:"skip,omitempty" maxItems:"2000" doc:"Resources to leave as they are."`
	Tags      bool     `json:"tags,omitempty" doc:"Bring the required tags up to date instead. Versions, providers and drift stay as they are."`

	Owner       string `json:"owner,omitempty" maxLength:"200"`
	Environment string `json:"environment,omitempty" maxLength:"200"`
	Region      string `json:"region,omitempty" maxLength:"200"`
	Component   string `json:"component,omitempty" maxLength:"200"`
	System      string `json:"system,omitempty" maxLength:"200"`

	Inputs          map[string]any            `json:"inputs,omitempty" doc:"Each goes to every resource whose new version takes it; null removes it."`
	References      map[string]string         `json:"references,omitempty" doc:"Inputs to take from other resources, as input: RESOURCE.OUTPUT."`
	SensitiveInputs []string                  `json:"sensitive_inputs,omitempty" maxItems:"1000" doc:"Names of the inputs whose values are secrets."`
	Answers         map[string]map[string]any `json:"answers,omitempty" doc:"By blueprint and input: values for only those resources that lack a required input."`
	Typed           bool                      `json:"typed,omitempty" doc:"The values are text as a person typed it, so an input of the type any reads it as JSON."`
	Providers       map[string]string         `json:"providers,omitempty" doc:"By source, the versions to move to in place of the newest."`
}

// Upgrade is one resource's part in a rollout, as far as that is known without a plan.
type Upgrade struct {
	Name        string   `json:"name"`
	Blueprint   string   `json:"blueprint"`
	Environment string   `json:"environment,omitempty"`
	Stage       int      `json:"stage" doc:"Its index in the stages, unless it is skipped."`
	From        string   `json:"from" doc:"The digest that it is on."`
	FromLabel   string   `json:"from_label"`
	To          string   `json:"to" doc:"The digest that it moves to."`
	ToLabel     string   `json:"to_label"`
	Needs       []string `json:"needs,omitempty" doc:"The required inputs that it lacks."`
	Drops       []string `json:"drops,omitempty" doc:"Its inputs that the new version does not take."`
	Unfinished  bool     `json:"unfinished,omitempty" doc:"An earlier upgrade has left it failed, so it goes first in its stage."`
	Tags        []string `json:"tags,omitempty" doc:"In a rollout of the required tags: the keys that are behind."`
	Skipped     *Error   `json:"skipped,omitempty" doc:"Why the rollout leaves it as it is."`
}

// Stage is a part of a rollout that ends before the next begins.
type Stage struct {
	Environments []string `json:"environments" nullable:"false" doc:"An empty name stands for no environment."`
	Resources    int      `json:"resources"`
}

// BatchForecast says what a batch would hold.
type BatchForecast struct {
	Resources []*Forecast `json:"resources,omitempty" doc:"What differs in each declared resource, with sources before their users."`
	Stages    []Stage     `json:"stages" nullable:"false" doc:"Those of a rollout, in order."`
	Upgrades  []*Upgrade  `json:"upgrades" nullable:"false" doc:"Those of a rollout, in order. It is empty if nothing is outdated."`
	Problem   *Error      `json:"problem,omitempty" doc:"Why the batch would be refused."`
}
