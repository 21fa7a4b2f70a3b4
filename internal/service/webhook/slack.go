package webhook

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// maxSlackRunes is within the 3,000 of a section, even if each is escaped.
const maxSlackRunes = 550

// slackMessage has users' words only in a block of plain text, where Slack reads no markup, mention or link. Text is
// what a notification shows.
type slackMessage struct {
	Text   string       `json:"text"`
	Markup bool         `json:"mrkdwn"`
	Unfurl bool         `json:"unfurl_links"`
	Blocks []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func forSlack(event resource.WebhookEvent) slackMessage {
	words := strings.Join(strings.Fields(headline(event)+" "+event.Data.Reason), " ")
	text := slackEscapes.Replace(fmt.Sprintf("%.*s", maxSlackRunes, words))
	message := slackMessage{Text: text, Blocks: []slackBlock{{"section", slackText{"plain_text", text}}}}
	if event.Data.URL != "" {
		link := "<" + slackEscapes.Replace(event.Data.URL) + "|Open in the portal>"
		message.Blocks = append(message.Blocks, slackBlock{"section", slackText{"mrkdwn", link}})
	}
	return message
}

func headline(event resource.WebhookEvent) string {
	data := event.Data
	actor := cmp.Or(data.Actor, "A plugin")
	action := strings.ReplaceAll(data.Action, "_", " ")
	switch event.Type {
	case resource.EventTest:
		return actor + " is testing this webhook."
	case resource.EventGuardrails:
		return fmt.Sprintf("Version %d of the guardrails is in force.", data.GuardrailsVersion)
	case resource.EventGuardrailsRefused:
		return fmt.Sprintf("The API has refused its file. Version %d of the guardrails stays in force.", data.GuardrailsVersion)
	case resource.EventDrift:
		return fmt.Sprintf("%s of %s was changed outside Rigger (%s).", data.Resource, data.Owner, data.Status)
	case resource.EventBatchWaiting:
		return fmt.Sprintf("A batch by %s waits for a %s.", actor, data.Awaits)
	case resource.EventDenied:
		return fmt.Sprintf("%s was denied: %s (%s).", actor, strings.TrimSpace(action+" "+data.Resource), data.Code)
	}
	outcome := data.Status
	switch resource.RunStatus(data.Status) {
	case resource.RunQueued, resource.RunApplying:
		outcome = "is " + data.Status
	case resource.RunWaiting:
		outcome = "waits for a " + string(data.Awaits)
	case resource.RunCancelled:
		outcome = "was cancelled"
	}
	if data.Code != "" {
		outcome += " (" + data.Code + ")"
	}
	return fmt.Sprintf("%s: %s by %s %s. The run is %s.", data.Resource, action, actor, outcome, data.RunID)
}
