package resource

import "time"

// Event is what Rigger tells Backstage. Each is a hint to refresh the entity; some also carry a notification.
type Event struct {
	ResourceID   string        `json:"resource_id"`
	Name         string        `json:"name"`
	Notification *Notification `json:"notification,omitempty"`
}

// lateAfter is the delay from which the time that Backstage gives a notification would mislead.
const lateAfter = 2 * time.Minute

// Dated returns the event as it is to be delivered now. Backstage dates a notification by its arrival, so one that has
// been held up says when it happened.
func (e Event) Dated(happened, now time.Time) Event {
	if e.Notification != nil && now.Sub(happened) > lateAfter {
		late := *e.Notification
		late.Description = "This happened on " + Exactly(happened) + ". " + late.Description
		e.Notification = &late
	}
	return e
}

// Exactly writes a time for a notification, which is read long after it is written.
func Exactly(t time.Time) string { return t.UTC().Format("Mon 2 Jan 2006 at 15:04 MST") }

// Notification is a message for people in Backstage.
type Notification struct {
	Recipients  []string `json:"recipients"`
	Topic       string   `json:"topic"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Link        string   `json:"link"`
	Severity    string   `json:"severity"`
	Scope       string   `json:"scope"`
}
