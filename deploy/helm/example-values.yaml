# Replace the examples with your own. rigger/values.yaml lists the chart's other values.
image: images.example.com/rigger:v0.1.0
ingress:
  host: rigger.example.com
config:
  vault:
    address: https://vault.example.com
  forge:
    organization: example-infra
    app:
      id: 1234567
      installation_id: 87654321
      private_key_file: /etc/rigger-secrets/GITHUB_APP_KEY
  backstage:
    url: https://backstage.example.com
  administrators: [platform]
  accounts:
    main:
      id: "123456789012"
      role: rigger-apply
      plan_role: rigger-plan
