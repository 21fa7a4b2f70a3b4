package repo

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// Part is a member of a stack, without its sensitive inputs, and the version that it is pinned to.
type Part struct {
	blueprint.Member
	Code *blueprint.Blueprint
}

// memberRecord is what a stack gives a member. The values of references are left out, since only its run knows them.
type memberRecord struct {
	Name       string            `json:"name"`
	Blueprint  string            `json:"blueprint"`
	Digest     string            `json:"digest"`
	Inputs     map[string]any    `json:"inputs"`
	References map[string]string `json:"references,omitempty"`
	After      []string          `json:"after,omitempty"`
}

// RenderStack returns the managed files of a stack, and names those that may be run. They follow from its Spec alone,
// so one commit serves the runs of all the members.
func RenderStack(
	res *resource.Resource, bp *blueprint.Blueprint, parts []Part, appURL string,
) (files Files, executable []string) {
	plain, _ := bp.Split(res.Inputs)
	links := portalLinks(res, appURL)
	files = Files{
		ValuesFile:  bp.TFVars(plain, blueprint.ReservedOf(res, res.Spec)),
		catalogFile: catalogInfo(res, res.Spec, bp.Manifest.Type, links, parts...),
		readmeFile:  readme("managed", res, res.Spec, links, parts...),
	}
	// The forge lists only so many entries, so the code of a member that would not fit is left to its digest.
	room := blueprint.MaxFiles
	for _, part := range parts {
		folder := "members/" + part.Key + "/"
		files[folder+"member.json"] = part.record()
		needed := entries(part.Code.Files)
		if needed > room {
			continue
		}
		room -= needed
		for name, content := range part.Code.Files {
			files[folder+"module/"+name] = content
		}
		for _, name := range part.Code.Executable {
			executable = append(executable, folder+"module/"+name)
		}
	}
	files.list()
	return files, executable
}

func (p Part) record() []byte {
	record := memberRecord{
		Name: p.Name, Blueprint: p.Blueprint, Digest: p.Digest, After: p.After, References: map[string]string{},
	}
	record.Inputs, _ = p.Code.Split(p.Inputs)
	for input, source := range p.References {
		record.References[input] = source.Member + "." + source.Output
	}
	text, _ := json.MarshalIndent(record, "", "  ") // Inputs are in their stored form, which is JSON.
	return append(text, '\n')
}

// entries counts files and their folders.
func entries(files map[string][]byte) int {
	all := map[string]bool{}
	for name := range files {
		for ; name != "."; name = path.Dir(name) {
			all[name] = true
		}
	}
	return len(all)
}

// memberTypes tells Rigger's catalog processor the type of each member's entity, as KEY=TYPE a line.
func memberTypes(parts []Part) string {
	var lines []string
	for _, part := range parts {
		lines = append(lines, part.Key+"="+part.Code.Manifest.Type)
	}
	return strings.Join(lines, "\n")
}

// list adds the file that names all the others.
func (f Files) list() {
	f[listingFile] = []byte(strings.Join(slices.Sorted(maps.Keys(f)), "\n") + "\n")
}
