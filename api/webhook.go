package api

import (
	"net/http"
	"time"
)

// webhook takes a signed delivery as a hint to read a repository. Nothing else in it is believed, so a delivery can be
// repeated, late or lost.
func (s *server) webhook(w http.ResponseWriter, r *http.Request) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout))
	delivery, err := s.forge.ParseWebhook(r)
	if err == nil && (delivery.Event == "push" || delivery.Event == "pull_request" || delivery.Event == "repository") {
		err = s.store.HintRepository(r.Context(), delivery.RepoID)
	}
	if err != nil {
		s.refuse(w, r, err)
		return
	}
	w.WriteHeader(http.StatusAccepted)
}
