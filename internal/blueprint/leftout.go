package blueprint

import (
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

var (
	// unfit matches what git and Terraform keep for themselves.
	unfit = regexp.MustCompile(
		`(?i)(^|/)(\.git|\.terraform|\.terraform\.lock\.hcl|[^/]*\.tfstate(\.(\d+\.)?backup|\.d|\.lock\.info)?)(/|$)`)
	// workflows matches the folders whose content a forge would run, once it stood in a resource's repository.
	workflows = regexp.MustCompile(`(?i)^` + ModuleDir + `/\.(github|gitea|forgejo)(/|$)`)
	// private matches what serves a module's own repository or editor, or tends to hold its author's keys.
	private = regexp.MustCompile(`(?i)~$|\.tftest\.hcl$|\.tfstate|^\.(_|#|git|env|ds_store$|editorconfig$|pre-commit|` +
		`release|terra(form|grunt)|tflint|(aws|azure|ssh|kube|docker|gnupg|venv|direnv|idea|vscode)$|` +
		`tool-versions$|.*rc$|.*\.(tf|sw.)$|.*(secret|token|credential|pass|key))`)
)

// Unfit reports whether a path is one that no blueprint holds, even if its code names it.
func Unfit(name string) bool {
	return name != rootLock && unfit.MatchString(name) || workflows.MatchString(name)
}

// rootLock is the one lock file that counts. Terraform, too, passes over those of the modules that are called.
const rootLock = ModuleDir + "/" + LockFile

// Mentions are the files and folders that the code in one folder names.
type Mentions struct {
	// Paths are those that it builds from its own folder, each as far as it is spelt out.
	Paths []string
	// names holds the start of every text that could be a path.
	names map[string]bool
	// sweeps is set if the code looks for files in every folder.
	sweeps bool
}

// Names reports whether the code may read something in an entry of its folder.
func (m *Mentions) Names(entry string) bool { return m.names[entry] }

// Aside reports whether an entry beside the code is no part of the module.
func (m *Mentions) Aside(entry string, isFolder bool) bool {
	switch {
	case m == nil:
		return false
	case private.MatchString(entry):
		// A mere text, such as one in a list of what to exclude, must not publish its author's keys.
		return !slices.ContainsFunc(m.Paths, func(way string) bool { return strings.HasPrefix(way+"/", entry+"/") })
	case !isFolder || m.Names(entry):
		return false
	}
	// Kubernetes keeps a mounted folder's past in one whose name starts with two dots.
	return entry == "tests" || strings.HasPrefix(entry, "..") || strings.HasPrefix(entry, ".") && !m.sweeps
}

// ReadMentions looks through the code in a folder. It returns nil if there is none. What cannot be read is left for
// whoever copies it to report.
func ReadMentions(fsys fs.FS, dir string) (m *Mentions) {
	entries, _ := fs.ReadDir(fsys, dir)
	for _, entry := range entries {
		if !IsCode(entry.Name()) {
			continue
		}
		if m == nil {
			m = &Mentions{names: map[string]bool{}}
		}
		file, err := fsys.Open(path.Join(dir, entry.Name()))
		if err != nil {
			continue
		}
		code, _ := io.ReadAll(io.LimitReader(file, maxCodeRead))
		_ = file.Close()
		m.read(code)
	}
	return m
}

// maxCodeRead bounds the memory that the tokens of one file take.
const maxCodeRead = 4 << 20

// IsCode reports whether Terraform would load a file as HCL. It passes over hidden ones.
func IsCode(name string) bool {
	return path.Ext(name) == ".tf" && !strings.HasPrefix(path.Base(name), ".")
}

// What stands before a text, without its spaces, says whether that is a path.
var (
	inOwnFolder  = regexp.MustCompile(`path\.module(}|,")$`)
	fileFunction = regexp.MustCompile(`\b(file\w*|templatefile)\("$`)
)

func (m *Mentions) read(code []byte) {
	tokens, _ := hclsyntax.LexConfig(code, "", hcl.InitialPos)
	tokens = slices.DeleteFunc(tokens, func(token hclsyntax.Token) bool { return token.Type == hclsyntax.TokenNewline })
	for i, token := range tokens {
		if token.Type != hclsyntax.TokenQuotedLit {
			continue
		}
		var before string
		for _, earlier := range tokens[max(0, i-5):i] {
			before += string(earlier.Bytes)
		}
		if strings.HasSuffix(before, `source="`) && IsLocal(string(token.Bytes)) {
			continue // A module that is called comes along by itself.
		}
		text := strings.TrimPrefix(string(token.Bytes), "/")
		first, _, _ := strings.Cut(path.Clean(text), "/")
		m.names[first] = true
		if !inOwnFolder.MatchString(before) && !fileFunction.MatchString(before) {
			continue
		}
		m.sweeps = m.sweeps || strings.HasPrefix(text, "**")
		pattern := strings.IndexAny(text, "*?[{")
		if pattern >= 0 {
			text = path.Dir(text[:pattern])
		} else if tokens[i+1].Type != hclsyntax.TokenCQuote {
			text = path.Dir(text)
		}
		if inOwnFolder.MatchString(before) || !path.IsAbs(string(token.Bytes)) {
			m.Paths = append(m.Paths, path.Clean(text))
		}
	}
}
