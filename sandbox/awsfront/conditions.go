package awsfront

import (
	"net/http"
	"slices"
	"time"
)

// controlPath cannot be a bucket's, whose name has no underscore.
const controlPath = "/_sandbox/"

// The kinds of condition, by their names under controlPath.
const (
	listLate      = "list-late"
	listDeleted   = "list-deleted"
	outOfStock    = "no-capacity"
	createSlowly  = "create-slowly"
	shortSessions = "short-sessions"
)

// wish says what a condition is about. Each narrows it, so that tests can share a moto.
type wish struct {
	kind, tag, region, instanceType string
	lasts                           time.Duration
}

// condition is one way in which AWS misbehaves for now.
type condition struct {
	wish
	// seen holds, by region, what was listed when lateness began, or before each deletion.
	seen map[string]map[listedKey]listed
}

// ListLate keeps objects that are made from now on out of listings, until end is called. It concerns those with a tag
// whose value contains tag, or all if that is empty. Asking for an object by its id still finds it.
func (f *Front) ListLate(tag string) (end func()) { return f.begin(wish{kind: listLate, tag: tag}) }

// ListDeleted keeps objects that are deleted from now on in listings, as they last were, until end is called. tag is as
// for ListLate.
func (f *Front) ListDeleted(tag string) (end func()) {
	return f.begin(wish{kind: listDeleted, tag: tag})
}

// NoCapacity fails every launch and start of an instance type until end is called. An empty region means all.
func (f *Front) NoCapacity(region, instanceType string) (end func()) {
	return f.begin(wish{kind: outOfStock, region: region, instanceType: instanceType})
}

func (f *Front) begin(w wish) (end func()) {
	begun := &condition{wish: w, seen: map[string]map[listedKey]listed{}}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.conditions = append(f.conditions, begun)
	return func() { f.end(func(c *condition) bool { return c == begun }) }
}

func (f *Front) end(which func(*condition) bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.conditions = slices.DeleteFunc(f.conditions, which)
}

func (f *Front) exhausted(region, instanceType string) bool {
	return slices.ContainsFunc(f.conditions, func(c *condition) bool {
		return c.kind == outOfStock && c.instanceType == instanceType && (c.region == "" || c.region == region)
	})
}

// control begins a condition on PUT and ends it on DELETE. A browser sends neither to another origin without leave.
func (f *Front) control(w http.ResponseWriter, r *http.Request, kind string) {
	query := r.URL.Query()
	asked := wish{kind: kind, tag: query.Get("tag"), region: query.Get("region"), instanceType: query.Get("type")}
	asked.lasts, _ = time.ParseDuration(query.Get("lasts")) // A bad one is zero.
	lasts, err := time.ParseDuration(query.Get("for"))
	switch {
	case !slices.Contains([]string{listLate, listDeleted, outOfStock, createSlowly, shortSessions}, kind):
		http.Error(w, "The controls are list-late, list-deleted, no-capacity, create-slowly and short-sessions.",
			http.StatusNotFound)
	case kind == outOfStock && asked.instanceType == "":
		http.Error(w, "Name an instance type, as in ?type=m5.large.", http.StatusBadRequest)
	case kind == shortSessions && asked.lasts <= 0:
		http.Error(w, "Say how long a session lasts, as in ?lasts=20s.", http.StatusBadRequest)
	case query.Has("for") && (err != nil || lasts <= 0):
		http.Error(w, "Give a duration, as in ?for=30s.", http.StatusBadRequest)
	case r.Method == http.MethodPut:
		if end := f.begin(asked); lasts > 0 {
			time.AfterFunc(lasts, end)
		}
		w.WriteHeader(http.StatusNoContent)
	case r.Method == http.MethodDelete:
		f.end(func(c *condition) bool { return c.wish == asked })
		w.WriteHeader(http.StatusNoContent)
	default:
		http.Error(w, "PUT begins a condition, and DELETE ends it.", http.StatusMethodNotAllowed)
	}
}
