package blueprint

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
)

// Origin is a folder that was copied into a bundle.
type Origin struct {
	Files fs.FS
	// Dir is its path in Files, and Into its path in the bundle.
	Dir, Into string
}

// Complete adds what the module's filesets match in the folders that the bundle came from, and returns the blueprint.
// It refuses a constant fileset that matches a file which cannot be kept. Whatever else the code may look for in vain
// is a warning of Check.
func (b *Bundle) Complete(origins ...Origin) (*Blueprint, error) {
	first, err := checked(b)
	if err != nil {
		return nil, err
	}
	reads, had := first.fileReads(), len(b.Files)
	// What one read adds must not be missed by another, so the warnings wait for the whole bundle.
	found := make([][]match, len(reads))
	for i, read := range reads {
		for _, origin := range origins {
			found[i] = append(found[i], origin.matches(read)...)
		}
		if err := b.keep(read, found[i]); err != nil {
			return nil, err
		}
	}
	whole := first
	if len(b.Files) > had {
		whole, err = checked(b)
		if err != nil {
			return nil, err
		}
	}
	for i, read := range reads {
		missed := map[string]bool{}
		for _, file := range found[i] {
			if b.Files[file.name] == nil {
				missed[file.shown()] = true
			}
		}
		if len(missed) > 0 {
			whole.warnOnce(read.at, "This may look for what the blueprint leaves out: %.500s. No run will find that.",
				strings.Join(slices.Sorted(maps.Keys(missed)), ", "))
		}
	}
	return whole, nil
}

// keep adds the files of one fileset.
func (b *Bundle) keep(read fileRead, files []match) error {
	if !read.lists || read.elsewhere {
		return nil
	}
	for _, file := range files {
		_, reason := file.obstacle()
		switch {
		case b.Files[file.name] != nil:
		case reason == "":
			if err := b.Copy(file.name, file.files, file.from); err != nil {
				return err
			}
		case read.constant():
			return errorAt(CodeInvalid, read.at, "This fileset matches %s, which a blueprint cannot keep: %s.",
				strings.TrimPrefix(file.name, ModuleDir+"/"), reason).
				WithHint("Narrow the pattern, or move that out of the module's folder.")
		}
	}
	return nil
}

// match is a file that a read finds in an Origin, with the name that it would have in the bundle.
type match struct {
	files      fs.FS
	from, name string
}

func (o Origin) matches(read fileRead) (found []match) {
	folder, err := fs.Sub(o.Files, o.Dir)
	if err != nil {
		return nil
	}
	for _, pattern := range read.patterns() {
		within, inside := strings.CutPrefix(path.Join(ModuleDir, pattern), o.Into+"/")
		if !inside {
			continue
		}
		names, _ := doublestar.Glob(folder, within, doublestar.WithFilesOnly())
		for _, name := range names {
			if info, err := fs.Stat(folder, name); err == nil && info.Mode().IsRegular() {
				found = append(found, match{files: folder, from: name, name: path.Join(o.Into, name)})
			}
		}
	}
	return found
}

// obstacle returns the file, or the folder around it, that cannot be kept and the reason. Both are empty if it can.
func (m match) obstacle() (part, reason string) {
	for entry := range strings.SplitSeq(strings.TrimPrefix(m.name, ModuleDir+"/"), "/") {
		part = path.Join(part, entry)
		switch {
		case Unfit(path.Join(ModuleDir, part)):
			return part, "states, workflows and the files of git and Terraform are always left out"
		case private.MatchString(entry):
			return part, "it may be private, and is kept only if the code spells out its path"
		}
	}
	if unread.MatchString(path.Base(m.name)) {
		return part, "Rigger does not read JSON, .tofu, override or tfvars files, so it cannot check them"
	}
	return "", ""
}

// shown names a folder that is left out as a whole, in place of each file in it.
func (m match) shown() string {
	if part, _ := m.obstacle(); part != "" {
		return part
	}
	return strings.TrimPrefix(m.name, ModuleDir+"/")
}

// addedFiles are those that Rigger writes beside a module's code, in a run or in a released repository.
var addedFiles = []string{TFVarsFile, ProviderFile, ".gitignore"}

// checkReads warns of the reads that find other files under Rigger than in the module's own folder.
func (b *Blueprint) checkReads() Findings {
	found := &Blueprint{}
	for _, read := range b.fileReads() {
		added := slices.DeleteFunc(slices.Clone(addedFiles), func(name string) bool { return !read.finds(name) })
		if len(added) > 0 && !read.elsewhere {
			found.warnOnce(read.at, "This may find %s, which Rigger writes. A run, and Terraform after a release, "+
				"may then plan a change.", strings.Join(added, ", "))
		}
		for _, name := range []string{"README.md", "catalog-info.yaml"} {
			if b.Files[name] != nil && read.finds(name) && !read.elsewhere {
				found.warnOnce(read.at, "This reads %s. Runs get the module's own, while a resource's repository "+
					"shows Rigger's until a release puts it back.", name)
			}
		}
		if read.lists && strings.HasPrefix(read.path, "../") {
			found.warnOnce(read.at, "This fileset looks outside the module's folder, where no run has any file.")
		}
	}
	return found.findings
}

// warnOnce is warn for code that is seen again, as in a module that is called twice.
func (b *Blueprint) warnOnce(at hcl.Range, format string, args ...any) {
	b.warn(at, format, args...)
	last := len(b.findings) - 1
	if slices.Contains(b.findings[:last], b.findings[last]) {
		b.findings = b.findings[:last]
	}
}
