{{- /* A hook runs before the release's other objects exist, so this one brings its own configuration. */}}
{{- $name := printf "%s-migrate" .Release.Name }}
{{- $labels := include "rigger.labels" (list .Release.Name "migrate") }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
data:
  rigger.yaml: |
    database:
      url: ${DATABASE_URL}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      {{- include "rigger.pod" . | nindent 6 }}
      restartPolicy: Never
      automountServiceAccountToken: false
      nodeSelector: {{ toJson .Values.api.nodeSelector }}
      tolerations: {{ toJson .Values.api.tolerations }}
      containers:
        - name: migrate
          {{- include "rigger.container" . | nindent 10 }}
          args: [migrate]
          resources: {{ toJson .Values.api.resources }}
          env: {{- include "rigger.database" . | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /etc/rigger, readOnly: true}
      volumes:
        - {name: config, configMap: {name: {{ $name }}}}
