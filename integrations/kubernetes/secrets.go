package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kube "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/rigger/rigger/client"
)

// writtenFor marks a Secret with what it was written for, since Rigger audits each reading of the sensitive outputs.
const writtenFor = group + "/written-for"

// readInputs adds each key of the spec's Secret as a sensitive input.
func (l *look) readInputs(ctx context.Context, desired *client.Desired) error {
	if l.spec.InputsSecret == "" {
		return nil
	}
	var secret corev1.Secret
	err := l.kube.Get(ctx, kube.ObjectKey{Namespace: l.object.GetNamespace(), Name: l.spec.InputsSecret}, &secret)
	for name, value := range secret.Data {
		desired.Inputs[name] = string(value)
	}
	desired.SensitiveInputs = slices.Sorted(maps.Keys(secret.Data))
	return err
}

// writeOutputs puts the plain outputs in the status, and all of them in a Secret that goes with the object.
func (l *look) writeOutputs(ctx context.Context, res *client.Resource) error {
	l.status.Outputs, l.status.Created = forStatus(res.Outputs).(map[string]any), true
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Namespace: l.object.GetNamespace(), Name: cmp.Or(l.spec.OutputsSecret, l.object.GetName()+"-outputs"),
	}}
	_, err := controllerutil.CreateOrUpdate(ctx, l.kube, secret, func() error {
		version := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, res.SecretsVersion, res.Outputs)))
		switch {
		case secret.UID != "" && !metav1.IsControlledBy(secret, l.object):
			return &client.Error{Code: client.CodeConflict, Message: "The Secret " +
				secret.Name + " is not this object's.", Hint: "Delete it, or set outputsSecret."}
		case secret.Annotations[writtenFor] == version:
			return nil
		}
		outputs, err := l.rigger.Secrets(ctx, res.ID)
		if err != nil {
			return err
		}
		maps.Copy(outputs, res.Outputs)
		secret.Data = map[string][]byte{}
		for name, value := range outputs {
			if text, ok := value.(string); ok {
				secret.Data[name] = []byte(text)
			} else if value != nil {
				secret.Data[name], _ = json.Marshal(value) // It came from JSON.
			}
		}
		metav1.SetMetaDataAnnotation(&secret.ObjectMeta, writtenFor, version)
		return controllerutil.SetControllerReference(l.object, secret,
			l.kube.Scheme(), controllerutil.WithBlockOwnerDeletion(false))
	})
	return err
}
