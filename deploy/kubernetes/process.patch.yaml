# What the API's pods and the workers' have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      # A service's address would arrive as TOPICWIRE_* variables, and be taken for settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: topicwire
          ports:
            - name: http
              containerPort: 8000
          env:
            # Apart from the URL, where characters such as @ and / would mean something else.
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: topicwire, key: POSTGRES_PASSWORD, optional: true}
          envFrom:
            - configMapRef:
                name: topicwire
            - secretRef:
                name: topicwire
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 10
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: {}
