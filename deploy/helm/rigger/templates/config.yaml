apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ quote .Release.Name }}
  labels: {{- include "rigger.labels" (list .Release.Name "config") | nindent 4 }}
data:
  rigger.yaml: |
    {{- include "rigger.config" . | nindent 4 }}
