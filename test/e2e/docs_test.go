package e2e

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

var (
	// beyondTheSandbox matches an example that builds or installs something, serves until it is stopped, or needs a
	// container engine, a cluster or the internet.
	beyondTheSandbox = regexp.MustCompile(`(?m)^\s*(make|go|yarn|docker|kubectl|helm install|helm upgrade|tar|terraform -chdir)\s|` +
		`rigger (sandbox|serve|api|worker)\b|install-engine|https://`)
	makeCommand = regexp.MustCompile(`(?m)^\s*make((?: [a-z-]+)+)`)
)

const tutorialPage = "docs/developers/tutorial.md"

func TestMainPathOfTheTutorial(t *testing.T) { newStack(t).follow(tutorialPage) }

// Each page is followed from top to bottom in one terminal. Examples beyond the sandbox are only parsed, and their
// Make targets looked up.
func TestTheCommandsInTheDocsRun(t *testing.T) {
	s := newStack(t)
	pages, err := filepath.Glob("../../docs/*/*.md")
	require.NoError(t, err)
	top, err := filepath.Glob("../../*.md")
	require.NoError(t, err)
	for _, path := range slices.Concat(top, pages) {
		page := strings.TrimPrefix(path, "../../")
		if page == tutorialPage || page == operationsPage {
			continue // The latter replaces the servers, so the test of backups follows it.
		}
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			reader := *s
			reader.t = t
			reader.follow(page)
		})
	}
}

func (s *stack) follow(page string) {
	name := "docs-" + strings.ToLower(strings.TrimSuffix(filepath.Base(page), ".md"))
	login := servers.GitUser + ":" + servers.GitToken + "@"
	placeholders, user := []string{
		"web-1", name, "https://rigger.example.com", s.url, "RIGGER_TOKEN=...", "RIGGER_TOKEN=" + s.tokens[s.a],
		"REPOSITORY", strings.Replace(servers.GitURL, "//", "//"+login, 1) + "/" + servers.GitOrg + "/" + name,
	}, s.a
	if page == "docs/platform/adoption.md" {
		aws := byHand(s.t, region)
		group := aws.group(name)
		aws.instance(group, map[string]string{"Team": "team-b"})
		// The filters keep the commands away from other tests' objects.
		placeholders, user = append(placeholders,
			"i-0123456789abcdef0", aws.instance(group, map[string]string{"Env": "prod"}), "--all", "--all --tag "+aws.filter(),
			"rigger discover", "rigger discover --region "+region, "rigger adopt", "rigger adopt --region "+region), s.admin
	}
	if page == "docs/operators/pools.md" {
		placeholders, user = append(placeholders, "--account prod", "--account sandbox"), s.admin
	}
	if page == upgradesPage || page == "docs/platform/audit.md" {
		user = s.admin
	}
	term := s.terminal(user)
	for _, block := range shellBlocks(s.t, page) {
		block = strings.NewReplacer(placeholders...).Replace(block)
		commands := commandsOf(s.t, block)
		for _, targets := range makeCommand.FindAllStringSubmatch(block, -1) {
			out, err := exec.CommandContext(s.t.Context(), "make", append([]string{"--dry-run", "-C", "../.."}, strings.Fields(targets[1])...)...).CombinedOutput()
			require.NoError(s.t, err, string(out))
		}
		if beyondTheSandbox.MatchString(block) || page == upgradesPage && ofProviders(block) {
			continue
		}
		for _, command := range commands {
			s.setTheScene(command, name)
			s.t.Log(command)
			out, code := term.try(command)
			const awaitsApproval = 7
			if code == awaitsApproval && strings.Contains(command, "--preview") {
				// A person would be asked, and say yes.
				out, code = term.try("rigger approve " + name)
			}
			require.Zero(s.t, code, out)
			if strings.HasPrefix(command, "curl") {
				require.NotContains(s.t, out, `"code":`, "the API refused")
			}
			if strings.Contains(command, "# No changes") {
				require.Contains(s.t, out, "No changes")
			}
		}
	}
}

// setTheScene brings about what a page takes for granted before a command.
func (s *stack) setTheScene(command, name string) {
	switch {
	case strings.HasPrefix(command, "rigger share "+name+" team-b"):
		s.do(bucket(name))
	case strings.HasPrefix(command, "rigger blueprint pull shop-net"):
		vpc, _ := handMadeNetwork(s.t, "10.66")
		request := adoptByType("shop-net", "aws_vpc", vpc)
		request.Repo.Name = "docs-shop-net"
		s.await(s.submit(s.admin, request), client.RunSucceeded)
	case strings.HasPrefix(command, "rigger blueprint compare jobs"):
		s.publishBadJobs("jobs", "small")
		s.do(upgradeOf("jobs-small"))
	case strings.HasPrefix(command, "rigger check"):
		if _, err := s.a.Resource(s.t.Context(), name); client.CodeOf(err) == client.CodeNotFound {
			s.do(instance(name))
		}
		consoleOf(s.t, s.get(name)).tag("Owner", "someone")
	case strings.HasPrefix(command, "rigger drift accept"):
		aws := consoleOf(s.t, s.get(name))
		aws.stop()
		aws.resize("t3.small")
		aws.start()
		aws.tag("Patched", "monday")
		s.checkDrift(name)
	case strings.HasPrefix(command, "git clone"):
		eventually(s.t, func(c *assert.CollectT) { require.Contains(c, repoFile(c, name, "README.md"), "Taking over") })
	}
}
