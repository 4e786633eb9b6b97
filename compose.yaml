# Two web processes, two workers, PostgreSQL and Redis. docs/deploying.md says what goes in .env.
x-hearth: &hearth
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s # longer than a cloud call may take
  env_file: .env # so that any other setting reaches every process
  environment:
    HEARTH_DATABASE_URL: postgresql://hearth:${POSTGRES_PASSWORD:?}@postgres/hearth
    HEARTH_REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis/0
    HEARTH_SECRET_KEY: ${HEARTH_SECRET_KEY:?}
    HEARTH_PUBLIC_URL: ${HEARTH_PUBLIC_URL:?}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  web-1:
    <<: *hearth
    command: web --host 0.0.0.0
    ports: ["127.0.0.1:8001:8000"]
  web-2:
    <<: *hearth
    command: web --host 0.0.0.0
    ports: ["127.0.0.1:8002:8000"]
  worker:
    <<: *hearth
    command: worker
    deploy: {replicas: 2}
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: hearth
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username hearth
      interval: 2s
      retries: 30
  redis:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", "", "--requirepass", "${REDIS_PASSWORD:?}"]

volumes:
  postgres:
