# The database. Its volume has the only copy of the documents, so back it up.
# To use a PostgreSQL of your own, take this file out of kustomization.yaml.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: topicwire-postgres
spec:
  serviceName: topicwire-postgres
  selector:
    matchLabels: {app.kubernetes.io/name: topicwire, app.kubernetes.io/component: postgres}
  template:
    metadata:
      labels: {app.kubernetes.io/name: topicwire, app.kubernetes.io/component: postgres}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 70
        fsGroup: 70
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: postgres
          image: postgres:17-alpine
          env:
            # A volume's top folder is not empty, and belongs to root.
            - {name: PGDATA, value: /var/lib/postgresql/data/archive}
            - {name: POSTGRES_USER, value: topicwire}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: topicwire, key: POSTGRES_PASSWORD}
          ports:
            - name: postgres
              containerPort: 5432
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {cpu: "2", memory: 2Gi}
          readinessProbe:
            exec:
              command: [pg_isready, --host=127.0.0.1, --username=topicwire]
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: sockets, mountPath: /var/run/postgresql}
            - {name: tmp, mountPath: /tmp}
            - {name: shared-memory, mountPath: /dev/shm}
      volumes:
        - {name: sockets, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: shared-memory, emptyDir: {medium: Memory, sizeLimit: 256Mi}}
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
  name: topicwire-postgres
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: topicwire, app.kubernetes.io/component: postgres}
  ports:
    - {name: postgres, port: 5432}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: topicwire-postgres
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: topicwire, app.kubernetes.io/component: postgres}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: topicwire}
      ports:
        - port: 5432
