{{- if dig "enabled" true .Values.api }}
{{- /* A hook runs before the release's other objects exist, so this one brings its own configuration. */}}
{{- $name := printf "%s-migrate" .Release.Name }}
{{- /* It reaches the database as the API does, unless migrate says otherwise. */}}
{{- $pod := deepCopy .Values.api }}
{{- range $key, $value := .Values.migrate }}
{{- $_ := set $pod $key $value }}
{{- end }}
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
      nodeSelector: {{ toJson $pod.nodeSelector }}
      tolerations: {{ toJson $pod.tolerations }}
      containers:
        - name: migrate
          {{- include "rigger.container" . | nindent 10 }}
          args: [migrate]
          resources: {{ toJson $pod.resources }}
          envFrom:
            - secretRef: {name: {{ quote $pod.secret }}, optional: true}
          env:
            {{- include "rigger.database" . | nindent 12 }}
            {{- with $pod.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          volumeMounts:
            - {name: config, mountPath: /etc/rigger, readOnly: true}
            - {name: secrets, mountPath: /etc/rigger-secrets, readOnly: true}
            {{- with $pod.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: config, configMap: {name: {{ $name }}}}
        - {name: secrets, secret: {secretName: {{ quote $pod.secret }}, optional: true}}
        {{- with $pod.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
