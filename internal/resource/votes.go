package resource

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Vote is one person's approval of a part of a review.
type Vote struct {
	By      string     `json:"by"`
	At      *time.Time `json:"at,omitempty"`
	Comment string     `json:"comment,omitempty"`
	// TokenIssuers are those of the token that it was given with. Any of them could have given it.
	TokenIssuers []string `json:"token_issuers,omitempty"`
}

// Quorum is how many different people must approve the part.
func (s Signoff) Quorum() int { return max(1, s.Needed) }

// Votes returns the approvals that the part has, also if it was stored with only its approver.
func (s Signoff) Votes() []Vote {
	if len(s.Approvals) == 0 && s.ApprovedBy != "" {
		return []Vote{{By: s.ApprovedBy, At: s.ApprovedAt, Comment: s.Comment}}
	}
	return s.Approvals
}

// Open reports whether the part has yet to be approved by enough people.
func (s Signoff) Open() bool { return s.ApprovedBy == "" }

// Counted returns who already counts for the part, among the caller and those who issued its token. It is "" if the
// caller's approval would be another person's.
func (s Signoff) Counted(caller Caller) string {
	for _, person := range append([]string{caller.User}, caller.TokenIssuers...) {
		for _, vote := range s.Votes() {
			if vote.By == person || slices.Contains(vote.TokenIssuers, person) {
				return person
			}
		}
	}
	return ""
}

// Needing returns the part with a quorum of at least some number, which may open it again.
func (s Signoff) Needing(people int) Signoff {
	if people <= s.Quorum() {
		return s
	}
	s.Needed = people
	return s.withVotes(s.Votes())
}

// Require raises the quorum of each part to that of the same part among those that are due.
func (a *Approval) Require(due []Signoff) {
	for i, part := range a.Reviews {
		at := slices.IndexFunc(due, part.same)
		if at >= 0 {
			a.Reviews[i] = part.Needing(due[at].Needed)
		}
	}
}

// withVotes returns the part with some approvals. The one that makes up its quorum closes it.
func (s Signoff) withVotes(votes []Vote) Signoff {
	s.Approvals, s.ApprovedBy, s.ApprovedAt, s.Comment = votes, "", nil, ""
	if len(votes) >= s.Quorum() {
		closing := votes[s.Quorum()-1]
		s.ApprovedBy, s.ApprovedAt, s.Comment = closing.By, closing.At, closing.Comment
	}
	return s
}

// votesFor returns the approvals that some parts hold for one that is due.
func votesFor(due Signoff, parts []Signoff) []Vote {
	at := slices.IndexFunc(parts, due.same)
	if at < 0 {
		return nil
	}
	return parts[at].Votes()
}

// Voters lists everyone who has approved any of some parts.
func Voters(parts []Signoff) (names []string) {
	for _, part := range parts {
		for _, vote := range part.Votes() {
			names = append(names, vote.By)
		}
	}
	return Distinct(names)
}

// Tally says how far the parts that take several people have come, as in "1 of 2 approvals (ana)", or is "".
func Tally(parts []Signoff) string {
	var counts []string
	for _, part := range parts {
		if part.Quorum() == 1 {
			continue
		}
		count := fmt.Sprintf("%d of %d approvals", len(part.Votes()), part.Quorum())
		var names []string
		for _, vote := range part.Votes() {
			names = append(names, strings.TrimPrefix(vote.By, "user:default/"))
		}
		if len(names) > 0 {
			count += " (" + strings.Join(names, ", ") + ")"
		}
		if len(parts) > 1 {
			count += " from " + part.Awaited()
		}
		counts = append(counts, count)
	}
	return strings.Join(counts, "; ")
}
