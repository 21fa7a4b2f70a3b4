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
{{- if .Values.api.tlsSecret }}
{{- $_ := set $fixed.api "tls" (dict "cert_file" "/etc/rigger-tls/tls.crt" "key_file" "/etc/rigger-tls/tls.key") }}
{{- end }}
{{- mustMergeOverwrite (deepCopy .Values.config) $fixed | toYaml }}
{{- end }}

{{/* "https" if the API serves TLS, by api.tlsSecret or by files of one's own, and otherwise "http". */}}
{{- define "rigger.scheme" -}}
{{- if dig "api" "tls" "cert_file" "" (include "rigger.config" . | fromYaml) }}https{{ else }}http{{ end }}
{{- end }}

{{- define "rigger.apiUrl" -}}
{{- if dig "enabled" true .Values.api }}
{{- .Values.apiUrl | default (printf "%s://%s-api" (include "rigger.scheme" .) .Release.Name) }}
{{- else }}
{{- required "This release has no API, so set apiUrl to the address of one." .Values.apiUrl }}
{{- end }}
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
