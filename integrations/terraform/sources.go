package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/rigger/rigger/client"
)

// source is a data source that finds something by its name.
type source struct {
	api
	name, description string
	computed          map[string]schema.Attribute
	find              func(ctx context.Context, a *api, name string) (map[string]any, error)
}

func computedText(description string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, Description: description}
}

func newResourceSource() datasource.DataSource {
	return &source{
		name: "resource", description: "A resource in Rigger, whoever manages it.",
		computed: map[string]schema.Attribute{
			"id": computedText("Its id."), "blueprint": computedText("Its blueprint."),
			"region": computedText("Its region."), "owner": computedText("Its owner."),
			"environment": computedText("Its environment, if any."), "status": computedText("Such as ready."),
			"managed_by": computedText("The tool that declares it, if any."),
			"inputs":     schema.DynamicAttribute{Computed: true, Description: "The inputs that are not sensitive."},
			"outputs":    schema.DynamicAttribute{Computed: true, Description: "The outputs that are not sensitive."},
		},
		find: func(ctx context.Context, a *api, name string) (map[string]any, error) {
			switch found, err := a.Live(ctx, name); {
			case found == nil:
				return nil, err
			case found.Concealed:
				return nil, fmt.Errorf("its inputs and outputs are private to %s", found.Owner)
			default:
				return fieldsOf(found), nil
			}
		},
	}
}

func newBlueprintSource() datasource.DataSource {
	return &source{
		name: "blueprint", description: "The current version of a blueprint.",
		computed: map[string]schema.Attribute{
			"digest": computedText("That of the version."),
			"title":  computedText("Its title."), "description": computedText("What it makes."),
			"variables": schema.ListNestedAttribute{Computed: true, Description: "Its inputs.",
				NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
					"name": computedText("The input's name."), "type": computedText("As in HCL."),
					"description": computedText("What it sets."),
					"required":    schema.BoolAttribute{Computed: true, Description: "It has no default."},
					"sensitive":   schema.BoolAttribute{Computed: true, Description: "It belongs in sensitive_inputs."},
				}}},
		},
		find: func(ctx context.Context, a *api, name string) (map[string]any, error) {
			found, err := a.blueprint(ctx, name)
			return recode[map[string]any](found), err
		},
	}
}

// blueprint returns nil if none has the name.
func (a *api) blueprint(ctx context.Context, name string) (*client.BlueprintInfo, error) {
	for blueprint, err := range a.Blueprints(ctx) {
		if err != nil {
			return nil, err
		} else if blueprint.Name == fold(name) {
			return &blueprint, nil
		}
	}
	return nil, nil
}

func (s *source) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "rigger_" + s.name
}

func (s *source) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{Description: s.description, Attributes: maps.Clone(s.computed)}
	resp.Schema.Attributes["name"] = schema.StringAttribute{Required: true, Description: "Its name."}
}

func (s *source) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	s.take(req.ProviderData)
}

func (s *source) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	config, kind := objectOf(req.Config.Raw), req.Config.Schema.Type().TerraformType(ctx)
	switch fields, err := s.find(ctx, &s.api, config.text("name")); {
	case err != nil:
		resp.Diagnostics.AddError(config.text("name")+" could not be read", err.Error())
	case fields == nil:
		resp.Diagnostics.AddError("There is no such "+s.name,
			fmt.Sprintf("Rigger has no %s %q.", s.name, config.text("name")))
	default:
		config.fill(kind, fields, slices.Collect(maps.Keys(s.computed))...)
		resp.State.Raw = config.as(kind)
	}
}
