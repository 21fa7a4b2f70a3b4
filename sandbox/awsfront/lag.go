package awsfront

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
)

var deleting = regexp.MustCompile(`^(Delete|Terminate|Deregister|Release)`)

// remember notes what is listed before a call that could change it, while a condition needs that.
func (f *Front) remember(c call) (err error) {
	var now map[listedKey]listed
	for _, condition := range f.conditions {
		begins := condition.kind == listLate && condition.seen[c.region] == nil
		deletes := condition.kind == listDeleted && (c.Method == http.MethodDelete || deleting.MatchString(c.action()))
		if !begins && !deletes || !regional(c) {
			continue
		}
		if now == nil {
			now, err = f.listAll(c, slices.Collect(maps.Keys(listings))...)
			if err != nil {
				return err
			}
		}
		if condition.seen[c.region] == nil {
			condition.seen[c.region] = map[listedKey]listed{}
		}
		for key, object := range now {
			if condition.concerns(object) {
				condition.seen[c.region][key] = object
			}
		}
	}
	return nil
}

// regional leaves out the calls that are unsigned, or whose region means nothing.
func regional(c call) bool { return c.region != "" && c.service != "iam" && c.service != "sts" }

func (c *condition) concerns(object listed) bool {
	return c.tag == "" || slices.ContainsFunc(object.tags, func(t tag) bool { return strings.Contains(t.Value, c.tag) })
}

// lag takes what is new out of a listing, and adds what was deleted to its last page.
func (f *Front) lag(c call, reply *httptest.ResponseRecorder) *httptest.ResponseRecorder {
	kind, lists := listings[c.action()]
	lagging := slices.ContainsFunc(f.conditions, func(c *condition) bool { return c.kind != outOfStock })
	if !lists || !lagging || reply.Code != http.StatusOK || kind.byID(c) {
		return reply
	}
	objects, next, err := kind.read(reply.Body.Bytes())
	if err != nil {
		return failure(err)
	}
	for _, condition := range f.conditions {
		if condition.kind == listLate {
			objects = slices.DeleteFunc(objects, func(object listed) bool {
				_, old := condition.seen[c.region][listedKey{c.action(), object.id}]
				return !old && condition.concerns(object)
			})
		}
	}
	if next == "" {
		objects, err = f.withDeleted(c, objects)
		if err != nil {
			return failure(err)
		}
	}
	reply.Body.Reset()
	reply.Body.Write(kind.write(c.action(), objects, next))
	reply.Header().Del("Content-Length")
	reply.Header().Del("X-Amz-Crc32")
	return reply
}

func (f *Front) withDeleted(c call, objects []listed) (_ []listed, err error) {
	var now map[listedKey]listed
	for _, condition := range f.conditions {
		for key, object := range condition.seen[c.region] {
			if condition.kind != listDeleted || key.action != c.action() || !listings[key.action].selects(c, object) ||
				slices.ContainsFunc(objects, func(other listed) bool { return other.id == object.id }) {
				continue
			}
			if now == nil {
				now, err = f.listAll(c, key.action)
				if err != nil {
					return nil, err
				}
			}
			if _, alive := now[key]; !alive {
				objects = append(objects, object)
			}
		}
	}
	return objects, nil
}

// listAll returns what is alive in the region of a call, as some of the listings show it.
func (f *Front) listAll(c call, actions ...string) (map[listedKey]listed, error) {
	all := map[listedKey]listed{}
	for _, action := range actions {
		for next, more := "", true; more; more = next != "" {
			service, header, body := listings[action].ask(action, next)
			reply := f.asAdministrator(c, service, header, body)
			if reply.Code != http.StatusOK {
				return nil, refuse("InternalError", "moto answered %s with %s", action, reply.Body)
			}
			objects, token, err := listings[action].read(reply.Body.Bytes())
			if err != nil {
				return nil, err
			}
			for _, object := range objects {
				all[listedKey{action, object.id}] = object
			}
			next = token
		}
	}
	return all, nil
}
