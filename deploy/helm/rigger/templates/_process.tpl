{{/*
The objects of the API, of the worker or of a pool. It takes a dictionary:
  root       the chart's context
  component  api, worker or pool-NAME
  values     the values of that component
  configMap  the name of the ConfigMap with its rigger.yaml, and files, that map's data
  database   whether it gets DATABASE_URL
  scheme     what its port speaks, by default http, and tlsSecret, the Secret for that
*/}}
{{- define "rigger.process" }}
{{- $process := . }}
{{- $root := .root }}
{{- $role := eq .component "api" | ternary "api" "worker" }}
{{- $name := printf "%s-%s" $root.Release.Name .component }}
{{- $labels := include "rigger.labels" (list $root.Release.Name .component) }}
{{- $scheme := .scheme | default "http" }}
{{- /* A worker gets five minutes past its drain to interrupt Terraform and store the state. */}}
{{- $graceMinutes := eq $role "api" | ternary 1 (add .values.drainMinutes 5) }}
{{- with .values }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- $labels | nindent 6 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: {{ .replicas }}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      annotations:
        checksum/config: {{ toJson $process.files | sha256sum | quote }}
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
        prometheus.io/scheme: {{ $scheme }}
        {{- with .podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "rigger.pod" $root | nindent 6 }}
      serviceAccountName: {{ $name }}
      terminationGracePeriodSeconds: {{ mul $graceMinutes 60 }}
      nodeSelector: {{ toJson .nodeSelector }}
      tolerations: {{ toJson .tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- $labels | nindent 14 }}
      containers:
        - name: {{ $role }}
          {{- include "rigger.container" $root | nindent 10 }}
          args: [{{ $role }}]
          resources: {{ toJson .resources }}
          envFrom:
            - secretRef: {name: {{ quote .secret }}}
          env:
            {{- if $process.database }}
            {{- include "rigger.database" $root | nindent 12 }}
            {{- end }}
            {{- with .env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          # A process with the database opens its port once that answers.
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ upper $scheme }}}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ upper $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ upper $scheme }}}
            timeoutSeconds: 3
          {{- if eq $role "api" }}
          # The Service needs a moment to stop sending requests.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          {{- end }}
          volumeMounts:
            - {name: config, mountPath: /etc/rigger, readOnly: true}
            - {name: secrets, mountPath: /etc/rigger-secrets, readOnly: true}
            - {name: data, mountPath: /var/lib/rigger}
            - {name: tmp, mountPath: /tmp}
            {{- if $process.tlsSecret }}
            - {name: rigger-tls, mountPath: /etc/rigger-tls, readOnly: true}
            {{- end }}
            {{- with .volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: config, configMap: {name: {{ quote $process.configMap }}}}
        - {name: secrets, secret: {secretName: {{ quote .secret }}}}
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        {{- with $process.tlsSecret }}
        - {name: rigger-tls, secret: {secretName: {{ quote . }}}}
        {{- end }}
        {{- with .volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
{{- end }}
