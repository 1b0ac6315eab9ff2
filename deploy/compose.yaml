# See docs/deployment.md. Settings come from deploy/.env; start from env.example.
name: pairveil

x-pairveil: &pairveil
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://pairveil:${POSTGRES_PASSWORD:?set it in .env}@postgres/pairveil
    REDIS_URL: redis://redis:6379/0
    PAIRVEIL_URL: https://${PAIRVEIL_HOST:?set it in .env}
  volumes: [data:/data]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: pairveil
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, pairveil]
      interval: 3s
      retries: 20

  # It carries only job ids, and lost ones are sent again, so it needs no volume.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

  migrate:
    <<: *pairveil
    restart: "no"
    command: [migrate]
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *pairveil
    # A process for each of the host's cores, up to four. Under a CPU limit, add --processes.
    command: [serve, --host, 0.0.0.0]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 30s

  worker-default:
    <<: *pairveil
    command: [worker, --queues, default]

  worker-llm:
    <<: *pairveil
    command: [worker, --queues, llm]

  worker-gpu:
    <<: *pairveil
    profiles: [gpu]
    build: {context: .., dockerfile: deploy/Dockerfile, args: {EXTRAS: "s3,ml"}}
    command: [worker, --queues, gpu]
    volumes: [data:/data, models:/home/pairveil/.cache]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

  # The only service with a published port. It gets a certificate for PAIRVEIL_HOST by itself.
  proxy:
    image: caddy:2
    restart: unless-stopped
    command: [caddy, reverse-proxy, --from, "${PAIRVEIL_HOST}", --to, "web:8000"]
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]
    depends_on: [web]

volumes:
  certificates:
  data:
  models:
  postgres:
