package repo

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"

	"github.com/rigger/rigger/internal/resource"
)

// tokenLag is how long a new token may be refused by those of GitHub's servers that have not heard of it yet. GitHub's
// own clients allow five seconds.
const tokenLag = 10 * time.Second

// installation issues the tokens with which an App acts in an organization.
type installation struct {
	app *ghinstallation.AppsTransport
	id  int64

	mu      sync.Mutex
	source  *ghinstallation.Transport
	current credential
}

// credential is a token, and the time at which it was issued if Rigger asked for it.
type credential struct {
	token  string
	issued time.Time
}

// credential keeps a refusal to issue a token from being read as the answer to the call that needed it: a 404 here
// does not mean that a repository is gone.
func (i *installation) credential(ctx context.Context) (credential, error) {
	i.mu.Lock()
	if i.source == nil {
		i.source = ghinstallation.NewFromAppsTransport(i.app, i.id)
		// Without options the request's body is null, which GitHub's description of its API does not allow.
		allocate(&i.source.InstallationTokenOptions)
	}
	source := i.source
	i.mu.Unlock()

	token, err := source.Token(ctx)
	if reply, ok := errors.AsType[*statusError](err); ok && reply.refuses() {
		return credential{}, noInstallation(reply)
	} else if err != nil {
		return credential{}, err
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if token != i.current.token {
		i.current = credential{token: token, issued: time.Now()}
	}
	return i.current, nil
}

// discard has the next call get a new token, unless another has done so already.
func (i *installation) discard(refused credential) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.current == refused {
		i.source, i.current = nil, credential{}
	}
}

func noInstallation(reply *statusError) error {
	return resource.Errorf(CodeRefused, "GitHub issued no token to the App: %v.", reply).
		WithHint("Check forge.app's id, installation_id and private key, and that the App is not suspended.")
}

// allocate spares naming the type, which belongs to another major version of go-github.
func allocate[T any](pointer **T) {
	*pointer = new(T)
}

// unheardOf reports whether a failure is one that a token gets while it is too new.
func unheardOf(req *http.Request, err error) bool {
	reply, ok := errors.AsType[*statusError](err)
	return ok && (reply.status == http.StatusUnauthorized || reply.mentions("not accessible by integration") ||
		reply.status == http.StatusNotFound && gitEndpoint.MatchString(req.URL.Path))
}
