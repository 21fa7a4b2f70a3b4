name: gcp-compute-instance
title: Compute Engine instance
description: A shielded Linux instance in Google Cloud, with OS Login and no public address.
type: gce-instance
instance_type_input: instance_type
inputs:
  instance_type:
    title: Machine type
  zone: {}
  image: {}
  disk_size_gb:
    title: Disk size in GiB
  disk_type:
    choices: [pd-balanced, pd-standard, pd-ssd]
  subnetwork: {}
  network_tags: {}
  labels: {}
lowercase: [instance_type, zone, image, subnetwork, network_tags]
attributes:
  google_compute_instance.this.machine_type: instance_type
  google_compute_instance.this.labels: labels
  google_compute_instance.this.tags: network_tags

operations:
  rebuild: {title: Rebuild the instance, replace: [google_compute_instance.this]}

restarts: [instance_type, subnetwork]
replaces: [zone, image, disk_size_gb, disk_type]
