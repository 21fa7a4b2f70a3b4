package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// The attributes of rigger_resource, by what is done with them.
var (
	// fixed never change in Rigger, so another value means another resource.
	fixed = []string{"name", "blueprint", "region", "environment"}
	// changeable are compared with what Rigger has.
	changeable = []string{
		"owner", "inputs", "references", "description", "tags", "ttl", "schedule",
		"protected", "ignore", "shared_with", "component", "system", "deliver",
	}
	// results are known after an apply.
	results = []string{"id", "status", "revision", "outputs"}
)

func (*declared) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "rigger_resource"
}

func (*declared) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	type attributes = map[string]schema.Attribute
	text := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, Description: description}
	}
	list := func(description string) schema.ListAttribute {
		return schema.ListAttribute{Optional: true, ElementType: types.StringType, Description: description}
	}
	const limit = "How long to wait for the run, a review included. 60m by default."
	resp.Schema = schema.Schema{
		Description: "A resource in Rigger. What is left out goes back to its default, apart from protection and sensitive inputs. It is imported by name.",
		Attributes: attributes{
			"name":      schema.StringAttribute{Required: true, Description: "Its name in Rigger and in the catalog."},
			"blueprint": schema.StringAttribute{Optional: true, Computed: true, Description: "aws-ec2 by default."},
			"region": schema.StringAttribute{
				Required: true, Description: "Changing it, the name, the blueprint or the environment replaces the resource.",
			},
			"owner":       schema.StringAttribute{Required: true, Description: "A group such as team-a, or user:NAME."},
			"environment": text("A configured environment."),
			"inputs":      schema.DynamicAttribute{Optional: true, Description: "The blueprint's inputs, as an object."},
			"references": schema.MapAttribute{
				Optional: true, ElementType: types.StringType,
				Description: "Inputs to take from other resources, as RESOURCE.OUTPUT.",
			},
			"sensitive_inputs": schema.MapAttribute{
				Optional: true, Sensitive: true, WriteOnly: true, ElementType: types.StringType,
				Description: "Inputs that reach neither a plan nor the state.",
			},
			"sensitive_inputs_version": schema.Int64Attribute{
				Optional:    true,
				Description: "If set, sensitive_inputs are sent only when this changes. Use it for a value that is made anew in each run.",
			},
			"description": text("Shown in the catalog."),
			"tags":        list("Catalog tags."),
			"ttl":         text("Destroy it this long after the value was first applied, such as 72h."),
			"schedule": schema.SingleNestedAttribute{Optional: true,
				Description: "The hours in which an instance runs.", Attributes: attributes{
					"time_zone": text("An IANA name."), "days": list("mon to sun."),
					"start": text("Such as 08:00."), "stop": text("Such as 19:00."),
				}},
			"protected": schema.BoolAttribute{
				Optional: true, Description: "Nothing may destroy or replace it. Left out, it stays as it is.",
			},
			"ignore":      list("Attributes whose drift is ignored, as ADDRESS.PATH."),
			"shared_with": list("The owners who may refer to it."),
			"component":   text("The catalog's Component that uses it."),
			"system":      text("The catalog's System that it is part of."),
			"deliver": schema.SingleNestedAttribute{Optional: true,
				Description: "Keep the outputs in Vault.", Attributes: attributes{
					"vault_path": schema.StringAttribute{Required: true, Description: "A path within the owner's folder."},
				}},
			"upgrade": schema.BoolAttribute{
				Optional: true, Description: "Follow the blueprint's current version, and its newest providers.",
			},
			"allow_replace": schema.BoolAttribute{
				Optional: true, Description: "Confirm beforehand a change that replaces or deletes one of its objects.",
			},

			"id":       schema.StringAttribute{Computed: true, Description: "Its id in Rigger."},
			"status":   schema.StringAttribute{Computed: true, Description: "Such as ready, stopped or failed."},
			"revision": schema.Int64Attribute{Computed: true, Description: "The revision in force."},
			"outputs":  schema.DynamicAttribute{Computed: true, Description: "The outputs that are not sensitive."},
		},
		Blocks: map[string]schema.Block{
			"timeouts": schema.SingleNestedBlock{Attributes: attributes{
				"create": text(limit), "update": text(limit), "delete": text(limit),
			}},
		},
	}
}
