// Command rigger-controller makes Rigger's resources follow the CloudResource objects of a cluster.
package main

import (
	"errors"
	"flag"
	"log/slog"
	"os"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	kube "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// atOnce bounds the objects that are looked at together. No look waits for a run.
const atOnce = 8

func main() {
	ctrl.SetLogger(logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil)))
	if err := run(); err != nil {
		ctrl.Log.Error(err, "the controller has stopped")
		os.Exit(1)
	}
}

func run() error {
	r, options := &reconciler{}, ctrl.Options{
		LeaderElectionID: "rigger-controller", LeaderElectionReleaseOnCancel: true,
		Metrics: metrics.Options{BindAddress: "0"},
	}
	flag.StringVar(&r.url, "url", os.Getenv("RIGGER_URL"), "the address of Rigger's API")
	flag.StringVar(&r.account, "service-account", "rigger",
		"the service account, in each namespace, that signs in to Rigger")
	flag.StringVar(&r.audience, "audience", "rigger", "the audience of its tokens")
	flag.StringVar(&r.cluster, "cluster", "kubernetes",
		"what Rigger shows as managing a resource, before the object's namespace and name")
	flag.DurationVar(&r.interval, "interval", 10*time.Minute, "how often a settled object is compared with Rigger again")
	flag.StringVar(&options.HealthProbeBindAddress, "listen", "", "where to serve /healthz")
	flag.BoolVar(&options.LeaderElection, "leader-elect", false, "work only while holding a lease")
	flag.Parse()
	if r.url == "" {
		return errors.New("give --url, or set RIGGER_URL")
	}
	cluster, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	// A cache would need the right to list every Secret.
	options.Client.Cache = &kube.CacheOptions{DisableFor: []kube.Object{&corev1.Secret{}}}
	manager, err := ctrl.NewManager(cluster, options)
	if err != nil {
		return err
	}
	r.kube, r.events = manager.GetClient(), manager.GetEventRecorder("rigger-controller")
	err = errors.Join(manager.AddHealthzCheck("ping", healthz.Ping), ctrl.NewControllerManagedBy(manager).
		For(newObject(), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(controller.Options{MaxConcurrentReconciles: atOnce}).Complete(r))
	if err != nil {
		return err
	}
	return manager.Start(ctrl.SetupSignalHandler())
}
