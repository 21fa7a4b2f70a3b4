# Laid over app-config.yaml by `rigger sandbox --forge github`.
integrations:
  gitea: []
  github:
    - host: ${GITHUB_HOST}
      apiBaseUrl: ${GITHUB_URL}/api/v3
      token: ${GITHUB_TOKEN}
    # Backstage adds github.com unless it is configured, and the demo must not reach it.
    - host: github.com
      apiBaseUrl: ${GITHUB_URL}
      rawBaseUrl: ${GITHUB_URL}
