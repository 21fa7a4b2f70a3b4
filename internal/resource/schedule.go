package resource

// Schedule keeps an instance running during working hours only.
type Schedule struct {
	TimeZone string   `json:"time_zone,omitempty" doc:"An IANA name such as Europe/Berlin."`
	Days     []string `json:"days,omitempty" maxItems:"7" doc:"The days on which the instance starts, mon to sun; Monday to Friday by default."`
	Start    string   `json:"start,omitempty" doc:"Local time, such as 08:00."`
	Stop     string   `json:"stop,omitempty" doc:"Local time. One before start falls on the next day."`
}
