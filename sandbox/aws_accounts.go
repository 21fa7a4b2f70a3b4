package sandbox

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
)

var (
	signingKey = regexp.MustCompile(`Credential=(\w+)/`)
	issuedKey  = regexp.MustCompile(`<AccessKeyId>(\w+)</AccessKeyId>`)
	issuedFor  = regexp.MustCompile(`:sts::(\d+):assumed-role/`)
)

// accountRouter hands each call to the front of the account whose key signed it. It learns whose a key is when STS
// issues it.
type accountRouter struct {
	fronts map[string]http.Handler
	keys   sync.Map
}

func (a *accountRouter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var account any = AccountID
	if key := signingKey.FindStringSubmatch(r.Header.Get("Authorization")); key != nil {
		account, _ = a.keys.LoadOrStore(key[1], account)
	}
	reply := httptest.NewRecorder()
	a.fronts[account.(string)].ServeHTTP(reply, r)
	if key := issuedKey.FindSubmatch(reply.Body.Bytes()); key != nil {
		if role := issuedFor.FindSubmatch(reply.Body.Bytes()); role != nil && a.fronts[string(role[1])] != nil {
			account = string(role[1])
		}
		a.keys.Store(string(key[1]), account)
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes())
}

// vaultRole is Vault's name for one of the account's IAM roles.
func (a *AWS) vaultRole(role string) string {
	if a.id == AccountID {
		return role
	}
	return role + "-" + a.id
}
