{{- /* helm upgrade --reuse-values leaves out the defaults of newer keys, so an absent "enabled" means true. */}}
{{- if dig "enabled" true .Values.api }}
{{- $files := dict "rigger.yaml" (include "rigger.config" .) }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ quote .Release.Name }}
  labels: {{- include "rigger.labels" (list .Release.Name "config") | nindent 4 }}
data: {{- toYaml $files | nindent 2 }}
{{- $shared := dict "root" . "configMap" .Release.Name "files" $files "database" true }}
{{- $api := dict "component" "api" "values" .Values.api "scheme" (include "rigger.scheme" .) "tlsSecret" .Values.api.tlsSecret }}
{{- include "rigger.process" (merge $api $shared) }}
{{- if dig "enabled" true .Values.worker }}
{{- include "rigger.process" (merge (dict "component" "worker" "values" .Values.worker) $shared) }}
{{- end }}
{{- end }}
