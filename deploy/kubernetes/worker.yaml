apiVersion: apps/v1
kind: Deployment
metadata:
  name: topicwire-worker
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: topicwire, app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: topicwire, app.kubernetes.io/component: worker}
    spec:
      containers:
        - name: topicwire
          image: topicwire
          args: [worker]
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            # With two keys, two analyses of 2 GB can run at once.
            limits: {cpu: "2", memory: 6Gi}
