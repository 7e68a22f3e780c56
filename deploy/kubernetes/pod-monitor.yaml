# Needs the Prometheus Operator, so it is not in kustomization.yaml. Without it, use ../prometheus/kubernetes-scrape.yml.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: topicwire
spec:
  # Names the job "topicwire", as the alerts expect.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {app.kubernetes.io/name: topicwire}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [api, worker]}
  podMetricsEndpoints:
    - port: http
      authorization:
        credentials: {name: topicwire, key: SCRAPE_KEY}
