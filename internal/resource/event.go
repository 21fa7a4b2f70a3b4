package resource

// Event is what Rigger tells Backstage. Each is a hint to refresh the entity; some also carry a notification.
type Event struct {
	ResourceID   string        `json:"resource_id"`
	Name         string        `json:"name"`
	Notification *Notification `json:"notification,omitempty"`
}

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
