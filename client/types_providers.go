package client

// ProviderChange is a provider's move to another version.
type ProviderChange struct {
	Source string `json:"source" doc:"Such as hashicorp/random."`
	Before string `json:"before,omitempty" doc:"Absent for a provider that is new to the resource."`
	After  string `json:"after"`
}

// ProviderUse counts the live resources that are held to one version of a provider.
type ProviderUse struct {
	Source    string `json:"source"`
	Version   string `json:"version"`
	Resources int    `json:"resources"`
	Newer     string `json:"newer,omitempty" doc:"The newest version that the blueprint allows and a mirror has, if that is newer."`
}

// Former is what a resource was on before an upgrade.
type Former struct {
	BlueprintDigest string            `json:"blueprint_digest"`
	Providers       map[string]string `json:"providers,omitempty"`
	Revision        int               `json:"revision"`
	StateVersion    int               `json:"state_version,omitempty" doc:"The last state from before the upgrade, which is kept."`
	Unfinished      bool              `json:"unfinished,omitempty" doc:"The upgrade has begun, and no apply has succeeded since."`
}

// Alias is where an alias of the cloud's provider works for a resource.
type Alias struct {
	Name      string `json:"alias" doc:"Such as aws.dns."`
	AccountID string `json:"account_id"`
	Region    string `json:"region,omitempty" doc:"Absent if the module gives its own."`
}
