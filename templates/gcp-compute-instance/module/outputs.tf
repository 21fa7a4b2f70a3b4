output "instance_id" {
  description = "Path of the instance, with its project and zone."
  value       = google_compute_instance.this.id
}

output "zone" {
  description = "Zone of the instance."
  value       = google_compute_instance.this.zone
}

output "private_ip" {
  description = "Address of the instance within its network."
  value       = google_compute_instance.this.network_interface[0].network_ip
}
