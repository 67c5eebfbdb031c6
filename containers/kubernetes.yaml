# facetd in the namespace of a Helm release of Superset that is named "superset".
# docs/containers.md says what to change here, and how to make the Secret "facetd".
apiVersion: v1
kind: ConfigMap
metadata:
  name: facetd
data:
  FACETD_SERVER_PUBLIC_URL: https://mcp.example.org/mcp
  # The Ingress below provides TLS.
  FACETD_SERVER_TLS_PROXY: "yes"
  # The probes come from outside the pod.
  FACETD_SERVER_METRICS_LISTEN: 0.0.0.0:9508
  FACETD_SUPERSET_METADATA: postgresql://facetd@superset-postgresql:5432/superset
  FACETD_SUPERSET_METADATA_PASSWORD_FILE: /etc/facetd/credentials/metadata-password
  FACETD_SUPERSET_SECRET_KEY_FILE: /etc/facetd/credentials/secret-key
  FACETD_SUPERSET_URL: http://superset:8088
  FACETD_SUPERSET_PUBLIC_URL: https://superset.example.org
  FACETD_SUPERSET_TIME_ZONE: UTC
  # Safe for any site.  "none" is much faster; use it if facetd-import prints it.
  FACETD_SUPERSET_HOOKS: custom
  # How Superset checks passwords: db or ldap.
  FACETD_SUPERSET_AUTH_TYPE: db
  FACETD_AUTH_SIGN_IN: superset
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: facetd
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: facetd
  template:
    metadata:
      labels:
        app.kubernetes.io/name: facetd
    spec:
      automountServiceAccountToken: false
      # Otherwise the Service below would add variables that start with FACETD_.
      enableServiceLinks: false
      # Longer than the pause before a stop plus call_timeout, which running calls get to finish.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        # Gives the secret files to this group.
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: credentials
          secret:
            secretName: facetd
            defaultMode: 0440
      initContainers:
        - name: migrate
          image: &image facetd:0.1.0
          args: [migrate]
          envFrom: &settings
            - configMapRef:
                name: facetd
          volumeMounts: &mounts
            - name: credentials
              mountPath: /etc/facetd/credentials
              readOnly: true
          securityContext: &restrictions
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources: &resources
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              # Each of the four template workers may use 256 MiB.
              memory: 1536Mi
      containers:
        - name: facetd
          image: *image
          envFrom: *settings
          volumeMounts: *mounts
          securityContext: *restrictions
          resources: *resources
          ports:
            - name: mcp
              containerPort: 5008
            - name: metrics
              containerPort: 9508
          startupProbe:
            httpGet:
              path: /health
              port: metrics
            periodSeconds: 2
            failureThreshold: 30
          # Not /ready: a restart would not bring the metadata database back.
          livenessProbe:
            httpGet:
              path: /health
              port: metrics
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /ready
              port: metrics
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # New connections still arrive until the cluster has taken the pod out of the Service.
            preStop:
              exec:
                command: [sleep, "5"]
---
apiVersion: v1
kind: Service
metadata:
  name: facetd
spec:
  selector:
    app.kubernetes.io/name: facetd
  ports:
    - name: mcp
      port: 5008
      targetPort: mcp
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: facetd
spec:
  tls:
    - hosts: [mcp.example.org]
      secretName: facetd-tls
  rules:
    - host: mcp.example.org
      http:
        paths:
          # Sign-in needs /oauth and /.well-known as well as /mcp.
          - path: /
            pathType: Prefix
            backend:
              service:
                name: facetd
                port:
                  name: mcp
