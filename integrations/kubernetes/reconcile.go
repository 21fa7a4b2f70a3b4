package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	authv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	kube "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/rigger/rigger/client"
)

// The pauses before the next look at an object whose run works, and at one that waits for something else.
const (
	workingPause = 2 * time.Second
	waitingPause = 10 * time.Second
)

type reconciler struct {
	kube                            kube.Client
	events                          events.EventRecorder
	url, account, audience, cluster string
	interval                        time.Duration
}

// look is one pass over an object. All that it must remember is in Rigger or in the status, so it can be killed
// anywhere.
type look struct {
	*reconciler
	object *unstructured.Unstructured
	spec   spec
	status status
	rigger *client.Client
	// manager is how Rigger knows the object.
	manager string
}

func (r *reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	l := &look{reconciler: r, object: newObject(), manager: strings.ToLower(r.cluster) + ":" + req.String()}
	if err := r.kube.Get(ctx, req.NamespacedName, l.object); err != nil {
		return ctrl.Result{}, kube.IgnoreNotFound(err)
	}
	if err := errors.Join(recode(l.object.Object["spec"], &l.spec),
		recode(l.object.Object["status"], &l.status)); err != nil {
		return ctrl.Result{}, err
	}
	l.spec.Name = cmp.Or(l.spec.Name, req.Namespace+"-"+req.Name)
	step := l.retire
	if l.object.GetDeletionTimestamp() == nil {
		step = l.converge
		if controllerutil.AddFinalizer(l.object, finalizer) {
			if err := r.kube.Update(ctx, l.object); err != nil {
				return ctrl.Result{}, err
			}
		}
	}
	if l.status.ObservedGeneration != l.object.GetGeneration() {
		l.status.RunID = ""
	}
	l.signIn()
	v, err := step(ctx)
	if err != nil {
		v = explain(err)
	}
	if v == (verdict{}) {
		controllerutil.RemoveFinalizer(l.object, finalizer)
		return ctrl.Result{}, kube.IgnoreNotFound(r.kube.Update(ctx, l.object))
	}
	pause := map[string]time.Duration{
		"Applying": workingPause, "Destroying": workingPause, "AwaitingMerge": r.interval,
	}[v.reason]
	if v.condition != reconciling {
		pause = r.interval
	}
	return ctrl.Result{RequeueAfter: cmp.Or(pause, min(waitingPause, r.interval))}, l.report(ctx, v)
}

// signIn gives the look a client that is the namespace's service account, and nothing wider.
func (l *look) signIn() {
	var token string
	l.rigger = client.New(l.url, "")
	l.rigger.Patience = 0
	l.rigger.SignIn = func(ctx context.Context) (_ string, err error) {
		if token == "" {
			account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: l.object.GetNamespace(), Name: l.account}}
			request := &authv1.TokenRequest{Spec: authv1.TokenRequestSpec{
				Audiences: []string{l.audience}, ExpirationSeconds: new(int64(600)),
			}}
			if err = l.kube.SubResource("token").Create(ctx, account, request); err != nil {
				err = &client.Error{Code: client.CodeUnauthenticated, Message: fmt.Sprintf("The namespace gives no token: %v.",
					err), Hint: "List it under controller.namespaces in the chart."}
			}
			token = request.Status.Token
		}
		return token, err
	}
}

// explain says whether an error will pass by itself.
func explain(err error) verdict {
	refusal, known := errors.AsType[*client.Error](err)
	switch {
	case !known || refusal.Temporary || refusal.Code == client.CodeInternal:
		return verdict{reconciling, "Retrying", err.Error()}
	case slices.Contains([]string{client.CodeRunActive, client.CodeStale, client.CodeInUse}, refusal.Code),
		strings.HasPrefix(refusal.Field, "references"):
		return verdict{reconciling, "Waiting", err.Error()}
	case refusal.Code == client.CodeUnauthenticated:
		return verdict{stalled, "NotSignedIn", err.Error()}
	}
	return verdict{stalled, "Refused", err.Error()}
}

func (l *look) report(ctx context.Context, v verdict) error {
	if l.status.take(v, l.object.GetGeneration()) {
		kind := corev1.EventTypeNormal
		if v.condition == stalled {
			kind = corev1.EventTypeWarning
		}
		l.events.Eventf(l.object, nil, kind, v.reason, "Reconcile", "%s",
			meta.FindStatusCondition(l.status.Conditions, v.condition).Message)
	}
	patch, err := json.Marshal([]map[string]any{{"op": "add", "path": "/status", "value": l.status}})
	if err != nil {
		return err
	}
	return kube.IgnoreNotFound(l.kube.Status().Patch(ctx, l.object, kube.RawPatch(types.JSONPatchType, patch)))
}
