{{/* Takes the release's name and a component's. */}}
{{- define "rigger.labels" -}}
app.kubernetes.io/name: rigger
app.kubernetes.io/instance: {{ index . 0 | quote }}
app.kubernetes.io/component: {{ index . 1 }}
{{- end }}

{{- define "rigger.config" -}}
{{- $fixed := dict
  "database" (dict "url" "${DATABASE_URL}")
  "api" (dict "listen" ":8080")
  "worker" (dict "listen" ":8080" "drain" (printf "%dm" (int .Values.worker.drainMinutes))) }}
{{- mustMergeOverwrite (deepCopy .Values.config) $fixed | toYaml }}
{{- end }}

{{/* What every pod has in common. */}}
{{- define "rigger.pod" -}}
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* What every container has in common. */}}
{{- define "rigger.container" -}}
image: {{ required "Set image to the one that you built from deploy/Dockerfile." .Values.image | quote }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "rigger.database" -}}
- name: DATABASE_URL
  valueFrom:
    secretKeyRef: {name: {{ quote .Values.databaseSecret }}, key: DATABASE_URL}
{{- end }}
