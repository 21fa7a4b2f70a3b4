package main

import (
	"cmp"
	"context"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/rigger/rigger/client"
)

var version = "dev"

// api is what every resource and data source is given.
type api struct {
	*client.Client
	manager string
}

// take keeps the provider's data, which is absent until the provider is configured.
func (a *api) take(data any) {
	if configured, ok := data.(api); ok {
		*a = configured
	}
}

type riggerProvider struct{}

func newProvider() provider.Provider { return riggerProvider{} }

func (riggerProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "rigger", version
}

func (riggerProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "Cloud resources from Rigger's blueprints, under its guardrails and with no cloud credentials.",
		Attributes: map[string]schema.Attribute{
			"url": schema.StringAttribute{Optional: true, Description: "The address of the API. RIGGER_URL by default."},
			"token": schema.StringAttribute{
				Optional: true, Sensitive: true,
				Description: "RIGGER_TOKEN by default, or else RIGGER_TOKEN_FILE or a GitHub Actions job's own.",
			},
			"managed_by": schema.StringAttribute{
				Optional:    true,
				Description: "What Rigger shows as managing the resources, such as terraform:shop/infra. terraform by default.",
			},
		},
	}
}

func (riggerProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var settings struct {
		URL       types.String `tfsdk:"url"`
		Token     types.String `tfsdk:"token"`
		ManagedBy types.String `tfsdk:"managed_by"`
	}
	resp.Diagnostics.Append(req.Config.Get(ctx, &settings)...)
	if !req.Config.Raw.IsFullyKnown() {
		resp.Diagnostics.AddError("The provider's settings are not known yet",
			"Rigger is asked while planning, so they cannot wait for an apply.")
		return
	}
	address := cmp.Or(settings.URL.ValueString(), os.Getenv("RIGGER_URL"))
	c := client.New(address, settings.Token.ValueString())
	if settings.Token.ValueString() == "" {
		c.SignIn = client.TokensFromEnvironment()
	}
	if address == "" || settings.Token.ValueString() == "" && c.SignIn == nil {
		resp.Diagnostics.AddError("Rigger's address or token is missing",
			"Set RIGGER_URL and RIGGER_TOKEN, or url and token in the provider block.")
	}
	data := api{c, fold(cmp.Or(settings.ManagedBy.ValueString(), "terraform"))}
	resp.ResourceData, resp.DataSourceData, resp.EphemeralResourceData = data, data, data
}

func (riggerProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return &declared{} }}
}

func (riggerProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{newResourceSource, newBlueprintSource}
}

func (riggerProvider) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return &secrets{} }}
}
