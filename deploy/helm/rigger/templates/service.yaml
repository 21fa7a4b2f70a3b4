{{- if dig "enabled" true .Values.api }}
{{- $name := printf "%s-api" .Release.Name }}
{{- $labels := include "rigger.labels" (list .Release.Name "api") }}
{{- $scheme := include "rigger.scheme" . }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $labels | nindent 4 }}
  ports:
    - {name: {{ $scheme }}, appProtocol: {{ $scheme }}, port: {{ eq $scheme "https" | ternary 443 80 }}, targetPort: http}
{{- if .Values.ingress.host }}
{{- with .Values.ingress }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - hosts: [{{ quote .host }}]
      secretName: {{ quote .tlsSecret }}
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          {{- range list "/v1" "/webhooks" }}
          - path: {{ . }}
            pathType: Prefix
            backend:
              service: {name: {{ $name }}, port: {name: {{ $scheme }}}}
          {{- end }}
{{- end }}
{{- end }}
{{- end }}
