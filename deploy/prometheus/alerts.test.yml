# For `promtool test rules`.
rule_files: [alerts.yml]
tests:
  - name: In trouble, every alert fires
    interval: 1m
    input_series:
      - {series: 'up{job="topicwire"}', values: 0x200}
      - {series: 'topicwire_store_up', values: 0x200}
      - {series: 'topicwire_warning{code="no_worker"}', values: 1x200}
      - {series: 'topicwire_warning{code="info_refused"}', values: 1x200}
      - {series: 'topicwire_worker_errors_total', values: 0+1x200}
      - {series: 'topicwire_store_memory_ratio', values: 0.75x200}
      - {series: 'topicwire_request_duration_seconds_count{status="201"}', values: 0+100x200}
      - {series: 'topicwire_request_duration_seconds_count{status="503"}', values: 0+5x200}
      - {series: 'topicwire_request_duration_seconds_bucket{route="post_document", le="1"}', values: 0+90x200}
      - {series: 'topicwire_request_duration_seconds_bucket{route="post_document", le="2.5"}', values: 0+100x200}
      - {series: 'topicwire_request_duration_seconds_bucket{route="post_document", le="+Inf"}', values: 0+100x200}
      - {series: 'topicwire_archive_lag_seconds', values: 0+60x200}
      - {series: 'topicwire_archive_stalled_streams', values: 1x200}
      - {series: 'topicwire_waiting_documents', values: 30000x200}
      - {series: 'topicwire_unfinished_jobs{stream="news"}', values: 1x200}
      - {series: 'topicwire_jobs_total{outcome="succeeded"}', values: 3x200}
      - {series: 'topicwire_nightly_step_age_seconds{stream="news"}', values: 90000+60x200}
      - {series: 'topicwire_largest_topic_ratio{stream="news"}', values: 0.6x200}
      - {series: 'topicwire_webhook_deliveries_total{outcome="delivered"}', values: 0+10x200}
      - {series: 'topicwire_webhook_deliveries_total{outcome="retrying"}', values: 0+5x200}
      - {series: 'topicwire_feed_polls_total{outcome="unchanged"}', values: 0+10x200}
      - {series: 'topicwire_feed_polls_total{outcome="failed"}', values: 0+5x200}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 200m
        exp_samples:
          - {labels: '{alertname="TopicwireDown"}', value: 1}
          - {labels: '{alertname="TopicwireStoreDown"}', value: 1}
          - {labels: '{alertname="TopicwireWorkerStopped"}', value: 1}
          - {labels: '{alertname="TopicwireWorkerFailing"}', value: 1}
          - {labels: '{alertname="TopicwireGuaranteeOff"}', value: 1}
          - {labels: '{alertname="TopicwireStoreFilling"}', value: 1}
          - {labels: '{alertname="TopicwireRequestsFailing"}', value: 1}
          - {labels: '{alertname="TopicwirePostsSlow"}', value: 1}
          - {labels: '{alertname="TopicwireDocumentsWaiting"}', value: 1}
          - {labels: '{alertname="TopicwireJobsStuck"}', value: 1}
          - {labels: '{alertname="TopicwireNightlyStepLate"}', value: 1}
          - {labels: '{alertname="TopicwireTopicTooLarge"}', value: 1}
          - {labels: '{alertname="TopicwireArchiveBehind"}', value: 1}
          - {labels: '{alertname="TopicwireArchiveStalled"}', value: 1}
          - {labels: '{alertname="TopicwireWebhooksFailing"}', value: 1}
          - {labels: '{alertname="TopicwireFeedsFailing"}', value: 1}
  - name: In health, none does
    interval: 1m
    input_series:
      - {series: 'up{job="topicwire"}', values: 1x200}
      - {series: 'topicwire_store_up', values: 1x200}
      - {series: 'topicwire_warning{code="no_worker"}', values: 0x200}
      - {series: 'topicwire_warning{code="info_refused"}', values: 0x200}
      - {series: 'topicwire_worker_errors_total', values: 3x200}
      - {series: 'topicwire_store_memory_ratio', values: 0.5x200}
      - {series: 'topicwire_request_duration_seconds_count{status="201"}', values: 0+100x200}
      - {series: 'topicwire_request_duration_seconds_count{status="503"}', values: 0+1x200}
      - {series: 'topicwire_request_duration_seconds_bucket{route="post_document", le="1"}', values: 0+100x200}
      - {series: 'topicwire_request_duration_seconds_bucket{route="post_document", le="2.5"}', values: 0+100x200}
      - {series: 'topicwire_request_duration_seconds_bucket{route="post_document", le="+Inf"}', values: 0+100x200}
      - {series: 'topicwire_archive_lag_seconds', values: 6x200}
      - {series: 'topicwire_archive_stalled_streams', values: 0x200}
      - {series: 'topicwire_waiting_documents', values: 500x200}
      - {series: 'topicwire_unfinished_jobs{stream="news"}', values: 1x200}
      - {series: 'topicwire_jobs_total{outcome="succeeded"}', values: 0+1x200}
      - {series: 'topicwire_nightly_step_age_seconds{stream="news"}', values: 70000+60x200}
      - {series: 'topicwire_largest_topic_ratio{stream="news"}', values: 0.1x200}
      - {series: 'topicwire_webhook_deliveries_total{outcome="delivered"}', values: 0+10x200}
      - {series: 'topicwire_webhook_deliveries_total{outcome="retrying"}', values: 0+1x200}
      - {series: 'topicwire_feed_polls_total{outcome="unchanged"}', values: 0+10x200}
      - {series: 'topicwire_feed_polls_total{outcome="failed"}', values: 0+1x200}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 200m, exp_samples: []}
