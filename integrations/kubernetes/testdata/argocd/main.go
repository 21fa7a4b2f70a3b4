// Command argocd-health judges the object on standard input as Argo CD does, given the path of a health script.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/argoproj/argo-cd/v2/util/lua"
	"github.com/argoproj/gitops-engine/pkg/health"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func main() {
	var object unstructured.Unstructured
	script, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = json.NewDecoder(os.Stdin).Decode(&object)
	}
	if err != nil {
		log.Fatal(err)
	}
	overrides := lua.ResourceHealthOverrides{lua.GetConfigMapKey(object.GroupVersionKind()): {HealthLua: string(script)}}
	verdict, err := health.GetResourceHealth(&object, overrides)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %s\n", verdict.Status, verdict.Message)
}
