package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
)

// secrets is rigger_secrets.
type secrets struct{ api }

func (*secrets) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "rigger_secrets"
}

func (*secrets) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "A resource's sensitive outputs, which reach neither a plan nor the state. Rigger audits each reading.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{
				Required: true, Description: "The resource's name or id. Give the id of one that is made in the same apply.",
			},
			"outputs": schema.DynamicAttribute{Computed: true, Sensitive: true, Description: "The sensitive outputs."},
		},
	}
}

func (s *secrets) Configure(_ context.Context, req ephemeral.ConfigureRequest, _ *ephemeral.ConfigureResponse) {
	s.take(req.ProviderData)
}

func (s *secrets) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	config, kind := objectOf(req.Config.Raw), req.Config.Schema.Type().TerraformType(ctx)
	outputs, err := s.Secrets(ctx, config.text("name"))
	if err != nil {
		resp.Diagnostics.AddError("The secrets could not be read", err.Error())
		return
	}
	config.fill(kind, map[string]any{"outputs": recode[any](outputs)}, "outputs")
	resp.Result.Raw = config.as(kind)
}
