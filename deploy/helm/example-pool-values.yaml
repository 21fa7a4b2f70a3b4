# A release that holds only a pool, in a namespace or a cluster of its own. Replace the examples with your own.
image: images.example.com/rigger:v0.1.0
api:
  enabled: false
apiUrl: https://rigger.example.com
config:
  vault:
    address: https://vault.example.com
pools:
  prod:
    config:
      accounts:
        prod:
          id: "210987654321"
          role: rigger-210987654321-apply
          plan_role: rigger-210987654321-plan
