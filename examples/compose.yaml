# Two instances on one PostgreSQL. This file has not been run: the tests start
# the same arrangement without containers.
#
#   POSTGRES_PASSWORD=... ADMIN_KEY=... docker compose -f examples/compose.yaml up
#
# The instances answer on ports 8081 and 8082.
name: scorerank

x-instance: &instance
  build: ..
  restart: unless-stopped
  depends_on:
    database: {condition: service_healthy}
  environment:
    SCORERANK_POSTGRES: postgres://scorerank@database/scorerank?sslmode=disable
    PGPASSWORD: ${POSTGRES_PASSWORD:?}
    SCORERANK_ADMIN_KEY: ${ADMIN_KEY:?}

services:
  one:
    <<: *instance
    ports: ["127.0.0.1:8081:8080"]
  two:
    <<: *instance
    ports: ["127.0.0.1:8082:8080"]
  database:
    image: postgres:15
    restart: unless-stopped
    command: [-c, shared_buffers=1GB, -c, max_wal_size=4GB]
    environment:
      POSTGRES_USER: scorerank
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["data:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=scorerank]
      interval: 2s
      retries: 30

volumes:
  data:
