# Needs the Secret regscore, and an image that the cluster can pull: see docs/deployment.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: regscore
  labels: {app.kubernetes.io/name: regscore}
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: regscore}
  template:
    metadata:
      labels: {app.kubernetes.io/name: regscore}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30  # more than the shutdown delay and time-out together
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: regscore}
      containers:
        - name: regscore
          image: regscore:2.0.0
          ports:
            - {name: http, containerPort: 8000}
          env:
            - name: REGSCORE_API_KEY
              valueFrom:
                secretKeyRef: {name: regscore, key: api-key}
            - name: REGSCORE_SHUTDOWN_DELAY
              value: "5"  # time for the Service to drop this pod
          startupProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
          # For one worker at the default limits. A pod that uses more than it requested is the first to be evicted.
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: regscore
  labels: {app.kubernetes.io/name: regscore}
spec:
  selector: {app.kubernetes.io/name: regscore}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: regscore
  labels: {app.kubernetes.io/name: regscore}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: regscore}
