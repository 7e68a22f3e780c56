name: topicwire

x-topicwire: &topicwire
  build: .
  environment:
    TOPICWIRE_REDIS_URL: redis://valkey:6379
    TOPICWIRE_DATABASE_URL: postgresql://topicwire@postgres:5432/topicwire
    # Apart from the URL, where characters such as @ and / would mean something else.
    PGPASSWORD: ${POSTGRES_PASSWORD:-topicwire}
    # Safe while the port below is on loopback. Set keys before you open it to others: they are then required.
    TOPICWIRE_ALLOW_UNAUTHENTICATED: "true"
    # These are passed on from your shell or from .env. An empty one keeps its default.
    TOPICWIRE_ALLOW_PRIVATE_ADDRESSES: ${TOPICWIRE_ALLOW_PRIVATE_ADDRESSES:-}
    TOPICWIRE_ALLOWED_HOSTS: ${TOPICWIRE_ALLOWED_HOSTS:-}
    TOPICWIRE_ALLOWED_ORIGINS: ${TOPICWIRE_ALLOWED_ORIGINS:-}
    TOPICWIRE_ANALYSIS_NICENESS: ${TOPICWIRE_ANALYSIS_NICENESS:-}
    TOPICWIRE_API_KEYS: ${TOPICWIRE_API_KEYS:-}
    TOPICWIRE_ARCHIVE_PURGE_SECONDS: ${TOPICWIRE_ARCHIVE_PURGE_SECONDS:-}
    TOPICWIRE_CONCURRENT_ANALYSES: ${TOPICWIRE_CONCURRENT_ANALYSES:-}
    TOPICWIRE_ENCODER: ${TOPICWIRE_ENCODER:-}
    TOPICWIRE_ENCODER_TIMEOUT_SECONDS: ${TOPICWIRE_ENCODER_TIMEOUT_SECONDS:-}
    TOPICWIRE_ENCODERS: ${TOPICWIRE_ENCODERS:-}
    TOPICWIRE_FEED_SPACING_SECONDS: ${TOPICWIRE_FEED_SPACING_SECONDS:-}
    TOPICWIRE_FEED_TIMEOUT_SECONDS: ${TOPICWIRE_FEED_TIMEOUT_SECONDS:-}
    TOPICWIRE_IDLE_SECONDS: ${TOPICWIRE_IDLE_SECONDS:-}
    TOPICWIRE_JOB_TIMEOUT_SECONDS: ${TOPICWIRE_JOB_TIMEOUT_SECONDS:-}
    TOPICWIRE_LEASE_SECONDS: ${TOPICWIRE_LEASE_SECONDS:-}
    TOPICWIRE_LOG_FORMAT: ${TOPICWIRE_LOG_FORMAT:-}
    TOPICWIRE_LOG_LEVEL: ${TOPICWIRE_LOG_LEVEL:-}
    TOPICWIRE_MAX_ANALYSIS_BYTES: ${TOPICWIRE_MAX_ANALYSIS_BYTES:-}
    TOPICWIRE_MAX_BATCH_BYTES: ${TOPICWIRE_MAX_BATCH_BYTES:-}
    TOPICWIRE_MAX_BATCH_DOCUMENTS: ${TOPICWIRE_MAX_BATCH_DOCUMENTS:-}
    TOPICWIRE_MAX_DOCUMENT_BYTES: ${TOPICWIRE_MAX_DOCUMENT_BYTES:-}
    TOPICWIRE_MAX_METADATA_DEPTH: ${TOPICWIRE_MAX_METADATA_DEPTH:-}
    TOPICWIRE_MAX_OUTBOX_BYTES: ${TOPICWIRE_MAX_OUTBOX_BYTES:-}
    TOPICWIRE_MAX_WAITING_BYTES: ${TOPICWIRE_MAX_WAITING_BYTES:-}
    TOPICWIRE_MAX_WAITING_DOCUMENTS: ${TOPICWIRE_MAX_WAITING_DOCUMENTS:-}
    TOPICWIRE_QUIET_SECONDS: ${TOPICWIRE_QUIET_SECONDS:-}
    TOPICWIRE_CHANNELS: ${TOPICWIRE_CHANNELS:-}
    TOPICWIRE_CLOCK_SETTLE_SECONDS: ${TOPICWIRE_CLOCK_SETTLE_SECONDS:-}
    TOPICWIRE_READ_KEYS: ${TOPICWIRE_READ_KEYS:-}
    TOPICWIRE_SEARCH_TIMEOUT_SECONDS: ${TOPICWIRE_SEARCH_TIMEOUT_SECONDS:-}
    TOPICWIRE_SNAPSHOT_AFTER_BYTES: ${TOPICWIRE_SNAPSHOT_AFTER_BYTES:-}
    TOPICWIRE_UPKEEP_SECONDS: ${TOPICWIRE_UPKEEP_SECONDS:-}
    TOPICWIRE_UPLOAD_TIMEOUT_SECONDS: ${TOPICWIRE_UPLOAD_TIMEOUT_SECONDS:-}
    TOPICWIRE_WEBHOOK_RETRY_SECONDS: ${TOPICWIRE_WEBHOOK_RETRY_SECONDS:-}
    TOPICWIRE_WEBHOOK_TIMEOUT_SECONDS: ${TOPICWIRE_WEBHOOK_TIMEOUT_SECONDS:-}
  depends_on:
    valkey:
      condition: service_healthy
    # New documents are taken while it is away, so nothing waits for it to answer.
    postgres:
      condition: service_started
  restart: unless-stopped
  stop_grace_period: 20s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  api:
    <<: *topicwire
    command: [serve, --no-worker]
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *topicwire
    command: [worker]

  valkey:
    image: valkey/valkey:9-alpine
    # The image gives up root by itself only when the command is valkey-server.
    user: valkey
    command: >-
      sh /scripts/start-valkey.sh
      valkey-server --appendonly yes --appendfsync always --aof-load-truncated no --aof-use-rdb-preamble no --save ""
      --maxmemory ${VALKEY_MAXMEMORY:-2gb} --maxmemory-policy noeviction
    volumes:
      - data:/data
      - ./deploy/kubernetes/start-valkey.sh:/scripts/start-valkey.sh:ro
    healthcheck:
      # While it loads its data it answers with an error, and valkey-cli still exits with 0.
      test: [CMD-SHELL, "valkey-cli ping | grep -q PONG"]
      interval: 2s
      start_period: 10m
    restart: unless-stopped

  # Its volume has the only copy of the documents. Back it up: `docker compose down --volumes` deletes it.
  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: topicwire
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-topicwire}
    volumes:
      - archive:/var/lib/postgresql/data
    shm_size: 256mb
    restart: unless-stopped

volumes:
  data:
  archive:
