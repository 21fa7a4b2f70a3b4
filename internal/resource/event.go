package resource

// Event is what Rigger tells Backstage. Each is a hint to refresh the entity; some also carry a notification.
type Event struct {
	ResourceID   string        `json:"resource_id"`
	Name         string        `json:"name"`
	Notification *Notification `json:"notification,omitempty"`
}

// Notification is a message for people in Backstage.
type Notification struct {
	Recipients  []string `json:"recipients" nullable:"false" doc:"Entity references."`
	Topic       string   `json:"topic" enum:"failure,expiry,drift,approval"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Link        string   `json:"link" doc:"A path in the portal."`
	Severity    string   `json:"severity" enum:"low,normal,high"`
	Scope       string   `json:"scope" doc:"A message takes the place of an earlier one with the same scope."`
}
