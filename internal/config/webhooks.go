package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

const (
	// FormatSlack is the format of a Slack app's incoming webhook.
	FormatSlack = "slack"

	maxWebhooks  = 20 // Limit: receivers under webhooks.
	minKeyBytes  = 16
	secretPrefix = "whsec_"
	secretAdvice = "whsec_ and the output of: openssl rand -base64 32"
)

var webhookName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,62}$`)

// Webhook is a receiver of events. Only the API reads it.
type Webhook struct {
	// Name shows in place of the address. By default it is made from a hash of that, so without a name a new address
	// does not get the events that wait for the old.
	Name string `yaml:"name,omitempty"`
	// URL is where each event is posted. It is never logged or stored.
	URL string `yaml:"url"`
	// Secret signs each event. It is `whsec_` and at least 16 bytes in base64. The format `slack` needs none.
	Secret string `yaml:"secret,omitempty"`
	// PreviousSecret adds a second signature, while the receiver changes over to a new secret.
	PreviousSecret string `yaml:"previous_secret,omitempty"`
	// Events are the types to send, or families of them such as `run`. By default all are sent.
	Events []string `yaml:"events,omitempty"`
	// Format is `standard`, the default, or `slack`.
	Format string `yaml:"format,omitempty"`
}

// Keys returns the bytes to sign with.
func (w Webhook) Keys() (keys [][]byte) {
	for _, secret := range []string{w.Secret, w.PreviousSecret} {
		key := signingKey(secret)
		if len(key) > 0 {
			keys = append(keys, key)
		}
	}
	return keys
}

// signingKey decodes a secret as the libraries do, which take it with or without its prefix. It also takes one that was
// wrapped or has lost its padding. It returns nil for a phrase, from which a library would derive no key.
func signingKey(secret string) []byte {
	text := strings.Join(strings.Fields(secret), "")
	encoding := base64.StdEncoding
	if len(text) >= len(secretPrefix) && strings.EqualFold(text[:len(secretPrefix)], secretPrefix) {
		text, encoding = strings.TrimRight(text[len(secretPrefix):], "="), base64.RawStdEncoding
	} else if strings.Contains(secret, " ") {
		return nil
	}
	key, err := encoding.DecodeString(text)
	if err != nil {
		return nil
	}
	return key
}

// normalizeWebhooks never quotes an address or a secret. It lets them be empty, as they are for a worker that shares
// the file and lacks the variables.
func (c *Config) normalizeWebhooks(r *report) {
	if len(c.Webhooks) > maxWebhooks {
		r.add("webhooks", "There are %d receivers; the limit is %d.", len(c.Webhooks), maxWebhooks)
	}
	for i := range c.Webhooks {
		w, path := &c.Webhooks[i], join("webhooks", i)
		u, err := url.Parse(w.URL)
		if w.URL != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "") {
			r.add(join(path, "url"), "Expected an address that starts with https:// or http://.")
		}
		for name, secret := range map[string]string{"secret": w.Secret, "previous_secret": w.PreviousSecret} {
			if secret != "" && len(signingKey(secret)) < minKeyBytes {
				r.add(join(path, name), "Expected at least %d bytes in base64. Write %s", minKeyBytes, secretAdvice)
			}
		}
		w.Format = cmp.Or(w.Format, "standard")
		r.choice(join(path, "format"), &w.Format, "standard", FormatSlack)
		w.Events = r.events(join(path, "events"), w.Events)

		hash := sha256.Sum256([]byte(w.URL))
		w.Name = cmp.Or(resource.Fold(w.Name), fmt.Sprintf("webhook-%x", hash[:4]))
		taken := slices.ContainsFunc(c.Webhooks[:i], func(other Webhook) bool { return other.Name == w.Name })
		switch {
		case !webhookName.MatchString(w.Name):
			r.add(join(path, "name"), "Expected up to 63 letters, digits, hyphens and underscores, such as security-team.")
		case taken && w.URL != "":
			r.add(path, "An earlier receiver has the same name, or the same address and no name. Give each its own name.")
		}
	}
}

// events spells out the types that are wanted.
func (r *report) events(path string, typed []string) (types []string) {
	if typed == nil {
		return slices.Clone(resource.EventTypes)
	}
	if len(typed) == 0 {
		r.add(path, "An empty list could mean no events or all. Name some, or leave the setting out.")
	}
	for _, word := range strings.Fields(strings.ReplaceAll(strings.Join(typed, " "), ",", " ")) {
		meant := resource.EventsOf(word)
		if len(meant) == 0 {
			r.add(path, "There is no event %.80q. The types are %s.", word, strings.Join(resource.EventTypes, ", "))
		}
		types = append(types, meant...)
	}
	return slices.DeleteFunc(slices.Clone(resource.EventTypes), func(name string) bool {
		return !slices.Contains(types, name)
	})
}

func (c *Config) checkWebhooks(r *report) {
	for i, w := range c.Webhooks {
		path := join("webhooks", i)
		r.require(join(path, "url"), w.URL, "the receiver's address")
		if w.Format != FormatSlack {
			r.require(join(path, "secret"), w.Secret, secretAdvice)
		}
	}
}
