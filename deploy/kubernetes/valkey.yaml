# One durable server. To use a Redis of your own, take this file and its script out of kustomization.yaml.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: topicwire-valkey
spec:
  serviceName: topicwire-valkey
  selector:
    matchLabels: {app.kubernetes.io/name: topicwire, app.kubernetes.io/component: valkey}
  template:
    metadata:
      labels: {app.kubernetes.io/name: topicwire, app.kubernetes.io/component: valkey}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: valkey
          image: valkey/valkey:9-alpine
          workingDir: /data
          command: [sh, /scripts/start-valkey.sh, valkey-server]
          args:
            [--appendonly, "yes", --appendfsync, always, --aof-load-truncated, "no", --aof-use-rdb-preamble, "no",
             --save, "", --maxmemory, 2gb, --maxmemory-policy, noeviction, --requirepass, $(REDISCLI_AUTH)]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: topicwire, key: VALKEY_PASSWORD}
          ports:
            - name: valkey
              containerPort: 6379
          resources:
            # Twice maxmemory: rewriting the append-only file forks the server.
            requests: {cpu: 500m, memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          # The port is closed while a torn file is checked.
          startupProbe:
            tcpSocket: {port: valkey}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            tcpSocket: {port: valkey}
            failureThreshold: 6
          readinessProbe:
            exec:
              command: [sh, -c, valkey-cli ping | grep -q PONG]
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
            - name: scripts
              mountPath: /scripts
      volumes:
        - name: scripts
          configMap: {name: topicwire-valkey}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: topicwire-valkey
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: topicwire, app.kubernetes.io/component: valkey}
  ports:
    - {name: valkey, port: 6379}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: topicwire-valkey
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: topicwire, app.kubernetes.io/component: valkey}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: topicwire}
      ports:
        - port: 6379
