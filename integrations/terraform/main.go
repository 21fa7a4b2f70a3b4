// Command terraform-provider-rigger lets Terraform, OpenTofu and Pulumi declare Rigger's resources.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
)

func main() {
	if err := providerserver.Serve(context.Background(), newProvider, providerserver.ServeOpts{Address: "registry.terraform.io/rigger/rigger"}); err != nil {
		log.Fatal(err)
	}
}
