# Rigger and its database on one machine. Vault, AWS, GitHub and Backstage are your own; see docs/operators/install.md.
name: rigger

x-rigger: &rigger
  image: rigger
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  depends_on:
    migrate:
      condition: service_completed_successfully

x-config: &config ./rigger.yaml:/etc/rigger/rigger.yaml:ro

x-database: &database
  DATABASE_URL: postgres://rigger:${POSTGRES_PASSWORD:?Copy example.env to .env and fill it in}@postgres/rigger?sslmode=disable

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: rigger
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=rigger]
      interval: 2s
      retries: 60

  migrate:
    <<: *rigger
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    command: [migrate]
    restart: "no"
    environment: *database
    volumes: [*config]
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *rigger
    command: [api]
    # Plain HTTP, for the proxy that gives it TLS.
    ports: ["127.0.0.1:8080:8080"]
    environment:
      <<: *database
      API_SECRET_ID: ${API_SECRET_ID:?}
      WEBHOOK_SECRET: ${WEBHOOK_SECRET:?}
      BACKSTAGE_EVENTS_TOKEN: ${BACKSTAGE_EVENTS_TOKEN:?}
    volumes: [*config]
    secrets: [github-app.pem]
    stop_grace_period: 30s

  worker:
    <<: *rigger
    command: [worker]
    environment:
      <<: *database
      WORKER_SECRET_ID: ${WORKER_SECRET_ID:?}
      BACKSTAGE_EVENTS_TOKEN: ${BACKSTAGE_EVENTS_TOKEN:?}
    volumes: [*config, "engine:/var/lib/rigger"]
    # Longer than worker.drain, so that Terraform is never killed mid-apply.
    stop_grace_period: 45m

secrets:
  github-app.pem:
    file: ./secrets/github-app.pem

volumes:
  postgres:
  engine:
