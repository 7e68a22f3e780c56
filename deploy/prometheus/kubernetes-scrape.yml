# For a Prometheus that is set up by a file. With the Prometheus Operator, use ../kubernetes/pod-monitor.yaml.
scrape_configs:
  # The alerts expect this name.
  - job_name: topicwire
    authorization:
      # Mount the secret's SCRAPE_KEY here.
      credentials_file: /etc/prometheus/topicwire-read-key
    kubernetes_sd_configs:
      - role: pod
        selectors:
          - role: pod
            label: app.kubernetes.io/name=topicwire,app.kubernetes.io/component in (api,worker)
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
