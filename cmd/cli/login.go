package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
)

const loginPatience = 10 * time.Minute

// logins is the file of what rigger login has obtained. A token is only ever sent to the address that it is filed
// under.
type logins struct {
	// Latest is the address to use when none is given.
	Latest string           `json:"latest"`
	Tokens map[string]login `json:"tokens"`
}

type login struct {
	ID      string    `json:"id"`
	Secret  string    `json:"secret"`
	Expires time.Time `json:"expires"`
}

func loginsPath() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "rigger", "logins.json"), err
}

// readLogins takes a missing or broken file for an empty one, which the next login replaces.
func readLogins() logins {
	var saved logins
	if path, err := loginsPath(); err == nil {
		text, _ := os.ReadFile(path)
		_ = json.Unmarshal(text, &saved)
	}
	if saved.Tokens == nil {
		saved.Tokens = map[string]login{}
	}
	return saved
}

func (l logins) write() error {
	path, err := loginsPath()
	if err != nil {
		return err
	}
	text, _ := json.MarshalIndent(l, "", "  ")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// A file that is there already would keep its mode.
	if err := os.Remove(path + ".new"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.WriteFile(path+".new", text, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// address returns the API's: the one typed, or RIGGER_URL, or that of the latest login.
func (l logins) address(typed string) (string, error) {
	address := cmp.Or(strings.TrimSpace(typed), strings.TrimSpace(os.Getenv("RIGGER_URL")), l.Latest)
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", usage("%s is %q, not an http or https address.",
			cmp.Or(when(typed != "", "The URL"), "RIGGER_URL"), address).
			WithHint("Set it to the API's address, such as https://rigger.example.com.")
	}
	u.Host = strings.ToLower(u.Host)
	return strings.TrimRight(u.String(), "/"), nil
}

func (a *app) connect() error {
	saved := readLogins()
	address, err := saved.address("")
	if err != nil {
		return err
	}
	held, tokens := saved.Tokens[address], client.TokensFromEnvironment()
	garbled := strings.ContainsFunc(strings.TrimSpace(os.Getenv("RIGGER_TOKEN")), func(r rune) bool {
		return r <= ' ' || r > '~'
	})
	switch {
	case garbled || tokens == nil && held.Secret == "":
		return resource.Errorf(client.CodeUnauthenticated, "RIGGER_TOKEN does not hold a token.").
			WithHint("Run rigger login, or set it to an API token.")
	case tokens == nil && time.Now().After(held.Expires):
		return resource.Errorf(client.CodeUnauthenticated, "Your sign-in ended on %s.", moment(&held.Expires)).
			WithHint("Run rigger login.")
	}
	a.api = client.New(address, held.Secret)
	// A mistyped address should fail soon. Following a run keeps the client's long patience.
	a.api.SignIn, a.api.Patience = tokens, 4*time.Second
	return nil
}

func (a *app) loginCommand() *cobra.Command {
	var noBrowser bool
	cmd := a.local("login [URL]", "Sign in through the portal, and keep a short-lived token", func(
		ctx context.Context, args []string,
	) error {
		address, err := readLogins().address(strings.Join(args, ""))
		if err != nil {
			return err
		}
		anonymous := client.New(address, "")
		anonymous.Patience = 4 * time.Second
		pending, err := anonymous.BeginLogin(ctx)
		if err != nil {
			return err
		}
		a.log.say(plain, "Open this page:\n\n  %s\n\nand type the code there:\n", pending.URL)
		a.log.say(bold, "  %s\n", pending.Code)
		if a.interactive && !noBrowser && strings.HasPrefix(pending.URL, "http") {
			// The link is on the screen in any case.
			_ = exec.Command(cmp.Or(when(runtime.GOOS == "darwin", "open"), "xdg-open"), pending.URL).Start()
		}
		me, err := awaitLogin(ctx, client.New(address, pending.Token))
		if err != nil {
			return err
		}
		saved := readLogins()
		saved.Latest, saved.Tokens[address] = address, login{me.TokenID, pending.Token, *me.Until}
		if err := saved.write(); err != nil {
			return fmt.Errorf("keeping the token: %w", err)
		}
		if client.TokensFromEnvironment() != nil {
			a.log.say(yellow, "The token in this shell's environment is used in place of this sign-in, until you unset it.")
		}
		return a.result(me, func() { a.out.say(green, "You are signed in as %s until %s.", who(me.User), moment(me.Until)) })
	})
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the link")
	return cmd
}

func awaitLogin(ctx context.Context, api *client.Client) (*client.Caller, error) {
	for deadline := time.Now().Add(loginPatience); time.Now().Before(deadline); {
		if me, err := api.Me(ctx); client.CodeOf(err) != client.CodeUnauthenticated {
			return me, err
		}
		if err := periodic.Sleep(ctx, time.Second); err != nil {
			return nil, err
		}
	}
	return nil, resource.Errorf(client.CodeUnauthenticated, "Nobody typed the code within %s.",
		resource.FormatDuration(loginPatience)).WithHint("Run rigger login again.")
}

func (a *app) logoutCommand() *cobra.Command {
	return a.local("logout", "Revoke and forget the token from rigger login", func(ctx context.Context, _ []string) error {
		saved := readLogins()
		address, err := saved.address("")
		if err != nil {
			return err
		}
		if held, ok := saved.Tokens[address]; ok {
			api := client.New(address, held.Secret)
			api.Patience = 4 * time.Second
			if err := api.RevokeToken(ctx, held.ID); err != nil && client.CodeOf(err) != client.CodeUnauthenticated {
				return err
			}
			delete(saved.Tokens, address)
			if err := saved.write(); err != nil {
				return err
			}
		}
		return a.result(map[string]string{"signed_out": address}, func() {
			a.out.say(plain, "You are signed out of %s.", address)
		})
	})
}
