// Command terraform-provider-rigger lets Terraform, OpenTofu and Pulumi declare Rigger's resources.
package main

import (
	"context"
	"log"
	"os"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
)

func main() {
	go endWithParent(os.Getppid())
	options := providerserver.ServeOpts{Address: "registry.terraform.io/rigger/rigger"}
	if err := providerserver.Serve(context.Background(), newProvider, options); err != nil {
		log.Fatal(err)
	}
}

// endWithParent ends a provider that nobody is left to stop. Pulumi kills its bridge, which started the provider.
func endWithParent(parent int) {
	for range time.Tick(time.Second) {
		if os.Getppid() != parent {
			os.Exit(0)
		}
	}
}
