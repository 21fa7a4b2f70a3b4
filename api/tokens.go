package api

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/wire"
)

func (s *server) tokenRoutes(api huma.API) {
	route[client.Caller](s, api, operation("getMe", "GET /v1/me", "See whom the token stands for"), getMe)
	route[client.Page[client.Token]](s, api,
		operation("listTokens", "GET /v1/tokens", "List your API tokens, or all as an administrator"), s.listTokens)
	createToken := operation("createToken", "POST /v1/tokens", "Issue an API token")
	route[client.IssuedToken](s, api, answering(http.StatusCreated, createToken), s.createToken)
	confirmLogin := operation("confirmLogin", "POST /v1/logins", "Let a command line sign in as you; audited")
	route[client.Token](s, api, answering(http.StatusCreated, confirmLogin), s.confirmLogin)
	revokeToken := operation("revokeToken", "DELETE /v1/tokens/{id}", "Revoke an API token")
	register(s, api, answering(http.StatusNoContent, revokeToken), s.revokeToken)
}

func getMe(_ context.Context, caller resource.Caller, _ *struct{}) (resource.Caller, error) {
	caller.Groups = append([]string{}, caller.Groups...)
	return caller, nil
}

func (s *server) listTokens(
	ctx context.Context, caller resource.Caller, in *PageByID,
) (resource.Page[*resource.Token], error) {
	return s.service.Tokens.List(ctx, caller, in.paging())
}

func (s *server) createToken(
	ctx context.Context, caller resource.Caller, in *struct{ Body client.TokenRequest },
) (*resource.IssuedToken, error) {
	return s.service.Tokens.IssueToken(ctx, caller, wire.As[resource.TokenRequest](in.Body))
}

func (s *server) revokeToken(ctx context.Context, caller resource.Caller, in *Identified) (*struct{}, error) {
	return nil, s.service.Tokens.RevokeToken(ctx, caller, in.ID)
}

// loginPage tells a command line, which has no token yet, where its user can let it in.
func (s *server) loginPage(w http.ResponseWriter, r *http.Request) {
	portal := s.service.Config.Backstage.AppURL
	if portal == "" {
		s.refuse(w, r, resource.Errorf(resource.CodeNotFound, "This installation has no portal to sign in through.").
			WithHint("Ask an administrator for an API token."))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]string{"url": portal + "/rigger/login"})
}

// confirmLogin asks for the code so that a link alone, which anyone can send, gives nothing away at one click.
func (s *server) confirmLogin(
	ctx context.Context, caller resource.Caller, in *struct{ Body client.Login },
) (*resource.Token, error) {
	bare := strings.NewReplacer("-", "", " ", "")
	if !strings.EqualFold(bare.Replace(strings.TrimSpace(in.Body.Code)),
		bare.Replace(client.LoginCode(in.Body.Challenge))) {
		return nil, resource.Invalid("code", "That is not the code of this sign-in.").
			WithHint("Type the eight letters that rigger login shows.")
	}
	hash, _ := hex.DecodeString(in.Body.Challenge) // Its pattern has been checked.
	return s.service.Tokens.Login(ctx, caller, hash)
}
