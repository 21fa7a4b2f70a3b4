package certificate

import (
	"fmt"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
)

const renewHint = "Renew it. The API takes up the new files by itself."

// Check judges the files for rigger doctor. It leaves the authority to the callers, who may trust a private one.
func Check(files config.TLS, now time.Time) (string, error) {
	if files == (config.TLS{}) {
		return "not set, so the API serves plain HTTP and needs TLS in front of it", nil
	}
	pair, err := load(files)
	if err != nil {
		return "", err
	}
	leaf := pair.Leaf
	names := leaf.DNSNames
	for _, address := range leaf.IPAddresses {
		names = append(names, address.String())
	}
	from, until := leaf.NotBefore.Format(time.RFC3339), leaf.NotAfter.Format(time.RFC3339)
	// Tools renew with a third of the lifetime left, so one that is down to a tenth has been missed.
	late := leaf.NotAfter.Add(-leaf.NotAfter.Sub(leaf.NotBefore) / 10)
	switch {
	case len(names) == 0:
		return "", resource.Errorf(resource.CodeInvalid, "The certificate names no host, so callers refuse it.").
			WithHint("Issue one with the API's host as a subject alternative name.")
	case now.Before(leaf.NotBefore) || now.After(leaf.NotAfter):
		return "", resource.Errorf(resource.CodeInvalid, "The certificate is valid only from %s to %s.", from, until).
			WithHint(renewHint)
	case now.After(late):
		return "", &probe.Warning{Message: "The certificate expires at " + until + ".", Hint: renewHint}
	}
	return fmt.Sprintf("the certificate is for %s, until %s", strings.Join(names, ", "), until), nil
}
