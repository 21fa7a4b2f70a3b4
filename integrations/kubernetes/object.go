package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rigger/rigger/client"
)

const (
	group     = "rigger.rigger.github.io"
	finalizer = group + "/resource"
)

func newObject() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": group + "/v1alpha1", "kind": "CloudResource"}}
}

// spec mirrors the definition in the Helm chart.
type spec struct {
	Name, Blueprint, Region, Owner, Environment, TTL string
	Description, Component, System                   *string
	Inputs                                           map[string]any
	References                                       map[string]string
	Tags, Ignore, SharedWith                         []string
	Protected                                        *bool
	Upgrade, AllowReplace, TakeOver                  bool
	Schedule                                         struct {
		TimeZone, Start, Stop string
		Days                  []string
	}
	InputsSecret, OutputsSecret, VaultPath, DeletionPolicy string
}

func (s spec) desired() client.Desired {
	desired := client.Desired{
		Blueprint: s.Blueprint, Region: s.Region, Owner: s.Owner,
		Environment: s.Environment, TTL: s.TTL, Description: s.Description,
		Component: s.Component, System: s.System, Inputs: map[string]any{},
		References: s.References, Tags: s.Tags, Ignore: s.Ignore,
		SharedWith: s.SharedWith, Protected: s.Protected, Upgrade: s.Upgrade, AllowReplace: s.AllowReplace,
	}
	maps.Copy(desired.Inputs, s.Inputs)
	if s.VaultPath != "" {
		desired.Deliver = &client.Deliver{VaultPath: s.VaultPath}
	}
	if hours := s.Schedule; hours.Start+hours.Stop != "" {
		desired.Schedule = &client.Schedule{TimeZone: hours.TimeZone, Days: hours.Days, Start: hours.Start, Stop: hours.Stop}
	}
	return desired
}

type status struct {
	ObservedGeneration int64              `json:"observedGeneration"`
	Conditions         []metav1.Condition `json:"conditions,omitempty"`
	// ID and Name are the resource's, in Rigger.
	ID      string         `json:"id,omitempty"`
	Name    string         `json:"name,omitempty"`
	Outputs map[string]any `json:"outputs,omitempty"`
	// Created is set once the resource has been ready.
	Created bool `json:"created,omitempty"`
	// RunID is the run that was last started for this generation.
	RunID string `json:"runID,omitempty"`
}

// The conditions that kstatus reads. At any time, just one is true.
const (
	ready       = "Ready"
	reconciling = "Reconciling"
	stalled     = "Stalled"
)

// verdict is where an object stands after a look.
type verdict struct{ condition, reason, message string }

// take records a verdict, and reports whether it is news.
func (s *status) take(v verdict, generation int64) (news bool) {
	const longest = 1000 // An event holds no more.
	condition := metav1.Condition{
		Type: ready, Status: metav1.ConditionFalse, ObservedGeneration: generation,
		Reason: v.reason, Message: strings.ToValidUTF8(v.message[:min(len(v.message), longest)], ""),
	}
	for _, other := range []string{reconciling, stalled} {
		if other != v.condition {
			meta.RemoveStatusCondition(&s.Conditions, other)
		}
	}
	if v.condition != ready {
		meta.SetStatusCondition(&s.Conditions, condition)
	}
	condition.Type, condition.Status, s.ObservedGeneration = v.condition, metav1.ConditionTrue, generation
	return meta.SetStatusCondition(&s.Conditions, condition)
}

// recode copies one value into another through JSON.
func recode(from, to any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(to)
}
