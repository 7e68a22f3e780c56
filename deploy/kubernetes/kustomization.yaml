apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# Make the secret first: see secret.example.yaml.
resources:
  - api.yaml
  - worker.yaml
  - valkey.yaml
  - postgres.yaml
  - ingress.yaml
patches:
  - path: process.patch.yaml
    target:
      kind: Deployment
images:
  - name: topicwire
    newName: registry.example/topicwire
    newTag: 0.3.0
configMapGenerator:
  - name: topicwire
    literals:
      - TOPICWIRE_LOG_LEVEL=info
  - name: topicwire-valkey
    files: [start-valkey.sh]
