{{- /* A worker gets five minutes past its drain to interrupt Terraform and store the state. */}}
{{- $graceMinutes := dict "api" 1 "worker" (add .Values.worker.drainMinutes 5) }}
{{- range $role := list "api" "worker" }}
{{- $name := printf "%s-%s" $.Release.Name $role }}
{{- $labels := include "rigger.labels" (list $.Release.Name $role) }}
{{- with index $.Values $role }}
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
        checksum/config: {{ include "rigger.config" $ | sha256sum | quote }}
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
        {{- with .podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "rigger.pod" $ | nindent 6 }}
      serviceAccountName: {{ $name }}
      terminationGracePeriodSeconds: {{ mul (get $graceMinutes $role) 60 }}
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
          {{- include "rigger.container" $ | nindent 10 }}
          args: [{{ $role }}]
          resources: {{ toJson .resources }}
          envFrom:
            - secretRef: {name: {{ quote .secret }}}
          env:
            {{- include "rigger.database" $ | nindent 12 }}
            {{- with .env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          # A process opens its port once the database answers.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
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
            {{- with .volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: config, configMap: {name: {{ quote $.Release.Name }}}}
        - {name: secrets, secret: {secretName: {{ quote .secret }}}}
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        {{- with .volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
{{- end }}
