# Fill in a copy outside the repository, and apply it. `openssl rand -hex 24` makes a key or a password.
apiVersion: v1
kind: Secret
metadata:
  name: topicwire
stringData:
  # Without keys, the pods refuse to start.
  TOPICWIRE_API_KEYS: ""
  TOPICWIRE_READ_KEYS: ""
  # One of the read keys, for Prometheus.
  SCRAPE_KEY: ""
  VALKEY_PASSWORD: ""
  TOPICWIRE_REDIS_URL: redis://:THE-SAME-PASSWORD@topicwire-valkey:6379
  POSTGRES_PASSWORD: ""
  # Every API pod and worker uses this one database.
  TOPICWIRE_DATABASE_URL: postgresql://topicwire@topicwire-postgres:5432/topicwire
