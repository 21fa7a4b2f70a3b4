package main

import (
	"encoding/json"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
)

func blueprints(p *page) {
	p.say("# Shipped blueprints")
	p.say("```console\n$ %s\n```",
		"rigger apply assets --blueprint aws-s3-bucket --region eu-west-1 --owner team-a --set versioning=true")
	catalog, err := blueprint.LoadCatalog("")
	if err != nil {
		p.complain("loading the blueprints: %w", err)
		return
	}
	for _, b := range catalog.All() {
		p.say("## %s\n\n%s", b.Name, b.Manifest.Description)
		if b.IsStack() {
			p.table("Member", "Blueprint", "Made after")
		}
		for _, member := range b.Members() {
			p.row(quoted(member.Name), quoted(member.Blueprint), strings.Join(member.After, ", "))
		}
		p.table("Input", "Type", "Default", "Meaning")
		for _, input := range b.Info().Variables {
			preset, about := asJSON(input.Default), input.Description
			if input.Required {
				preset = "required"
			}
			if b.PickOnly(input.Name) {
				about += " It takes only a reference to " + quoted(input.Pick) + "."
			}
			if len(input.Choices) > 0 {
				about += " One of " + asJSON(input.Choices) + "."
			}
			p.row(quoted(input.Name), quoted(input.Type), preset, about)
		}
		p.table("Output", "Meaning")
		for _, output := range b.Outputs {
			about := output.Description
			if output.Sensitive {
				about += " It is sensitive."
			}
			p.row(quoted(output.Name), about)
		}
	}
}

func asJSON(value any) string {
	if value == nil {
		return ""
	}
	text, _ := json.Marshal(value) // The value came from JSON.
	return quoted(string(text))
}
