package gcpfront

import (
	"crypto/rand"
	"net/http"
	"path"
	"slices"
)

// subnetworks are those that the project's only network has in every region.
var subnetworks = []string{"default", "apps"}

const defaultNetwork = computeRoot + "projects/" + Project + "/global/networks/default"

func getSubnetwork(_ *Front, c *call) (any, error) {
	name, region := c.at["subnetwork"], computeRoot+"projects/"+Project+"/regions/"+c.at["region"]
	link := region + "/subnetworks/" + name
	if !slices.Contains(subnetworks, name) {
		return nil, notFound(link)
	}
	return object{
		"kind": "compute#subnetwork", "name": name, "network": defaultNetwork, "region": region, "selfLink": link,
	}, nil
}

// moveInterface puts an instance in another subnetwork, which Google does only while it is stopped.
func (f *Front) moveInterface(c *call) (any, error) {
	instance, err := find(f.instances, c, "instances/"+c.at["instance"])
	if err != nil {
		return nil, err
	}
	network := instance["networkInterfaces"].([]any)[0].(object)
	switch {
	case instance["status"] == "RUNNING":
		return nil, refuse(http.StatusBadRequest, "badRequest", "The instance must be stopped to change its subnetwork.")
	case text(c.body, "fingerprint") != text(network, "fingerprint"):
		return nil, errStale
	}
	moved := object{"network": c.body["network"], "subnetwork": c.body["subnetwork"]}
	zone, _ := zoneOf(c.at["zone"]) // The instance is in it.
	if err := connect(moved, text(zone, "region")); err != nil {
		return nil, err
	}
	merge(network, moved)
	return f.operation(c, "updateNetworkInterface", instance, nil)
}

// place puts an interface in the subnetwork that it names, or else in the default one.
func place(network object, region string) error {
	for field, known := range map[string][]string{"network": {"default"}, "subnetwork": subnetworks} {
		name := text(network, field)
		if name != "" && !slices.Contains(known, path.Base(name)) {
			return refuse(http.StatusBadRequest, "invalid",
				"Invalid value for field 'resource.networkInterfaces[0].%s': '%s'. The referenced resource cannot be found.",
				field, name)
		}
	}
	subnetwork := subnetworks[0]
	if text(network, "subnetwork") != "" {
		subnetwork = path.Base(text(network, "subnetwork"))
	}
	merge(network, object{
		"network": defaultNetwork, "subnetwork": region + "/subnetworks/" + subnetwork, "fingerprint": rand.Text(),
	})
	return nil
}
