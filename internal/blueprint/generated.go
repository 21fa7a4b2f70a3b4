package blueprint

import (
	"fmt"

	"github.com/rigger/rigger/internal/resource"
)

// Generated makes a blueprint of an export of one object. Given no files, it stands in until a worker has written them.
func Generated(name, objectType string, files map[string]string) (*Blueprint, error) {
	bundle := map[string][]byte{
		ManifestFile: fmt.Appendf(nil, "name: %s\ntitle: Adopted %s\ntype: %[2]s\n"+
			"# The module describes one set of objects. Take this out once variables let it make others.\nunlisted: true\n",
			name, objectType),
		ModuleDir + "/main.tf": []byte("# Rigger writes this module when it has read the object.\n"),
	}
	for file, text := range files {
		if file != resource.ImportsFile && file != resource.ProviderFile {
			bundle[ModuleDir+"/"+file] = []byte(text)
		}
	}
	return FromFiles(bundle)
}
