# Expects the API and the workers to be scraped in jobs whose names start with "topicwire".
groups:
  - name: topicwire
    rules:
      - alert: TopicwireDown
        expr: up{job=~"topicwire.*"} == 0 or absent(up{job=~"topicwire.*"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A process cannot be scraped. Check its log, and the scrape's key.
      - alert: TopicwireStoreDown
        expr: min(topicwire_store_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Redis does not serve. /readyz says why.
      - alert: TopicwireWorkerStopped
        expr: max by (code) (topicwire_warning{code=~"no_worker|worker_refused"}) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Feeds, webhooks and jobs wait. Check that a worker runs, and read its log.
      - alert: TopicwireWorkerFailing
        expr: sum(increase(topicwire_worker_errors_total[5m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A worker's rounds or tasks keep failing. Its log says which.
      - alert: TopicwireGuaranteeOff
        expr: max by (code) (topicwire_warning{code!~"no_worker|worker_refused"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Redis's settings switch off a guarantee. /readyz says what to change.
      - alert: TopicwireStoreFilling
        expr: max(topicwire_store_memory_ratio) > 0.7
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Documents are refused at 80% of maxmemory. Raise it or lower window_days, and check that the database is up.
      - alert: TopicwireRequestsFailing
        expr: |
          sum(rate(topicwire_request_duration_seconds_count{status=~"5..|429"}[5m]))
            / sum(rate(topicwire_request_duration_seconds_count[5m])) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 2% of requests get 429 or 5xx.
      - alert: TopicwirePostsSlow
        expr: |
          histogram_quantile(0.99,
            sum by (le) (rate(topicwire_request_duration_seconds_bucket{route="post_document"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One post in a hundred takes over a second. Check the processes' CPU and Redis's disk.
      - alert: TopicwireDocumentsWaiting
        expr: max(topicwire_waiting_documents) > 25000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A process's queue is over half of its default limit. Spread the streams over more processes.
      - alert: TopicwireJobsStuck
        expr: max by (stream) (topicwire_unfinished_jobs) > 0 unless on () sum(increase(topicwire_jobs_total[1h])) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Jobs wait, and none has ended for an hour. Check that a worker runs.
      - alert: TopicwireNightlyStepLate
        expr: max by (stream) (topicwire_nightly_step_age_seconds) > 26 * 3600
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The stream has missed a nightly step. Check the workers' logs.
      - alert: TopicwireTopicTooLarge
        expr: max by (stream) (topicwire_largest_topic_ratio) > 0.5
        for: 3h
        labels: {severity: warning}
        annotations:
          summary: One topic takes most new documents. Unless that is the news, look for boilerplate, and split it.
      - alert: TopicwireArchiveBehind
        expr: max(topicwire_archive_lag_seconds) > 300
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The database is away, or search is behind. Unless a large stream is being indexed, an API process's log says why.
      - alert: TopicwireArchiveStalled
        expr: max(topicwire_archive_stalled_streams) > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: A stream cannot be read. It is being migrated or rebuilt, or the database lacks a part of it. An API process's log says which.
      - alert: TopicwireWebhooksFailing
        expr: |
          sum(rate(topicwire_webhook_deliveries_total{outcome!="delivered"}[1h]))
            / sum(rate(topicwire_webhook_deliveries_total[1h])) > 0.2
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Over a fifth of deliveries fail. A stream's /webhooks shows which.
      - alert: TopicwireFeedsFailing
        expr: |
          sum(rate(topicwire_feed_polls_total{outcome="failed"}[1h]))
            / sum(rate(topicwire_feed_polls_total[1h])) > 0.2
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Over a fifth of polls fail. A stream's /feeds shows which.
