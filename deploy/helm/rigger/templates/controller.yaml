{{- with .Values.controller }}
{{- if .enabled }}
{{- $name := printf "%s-controller" $.Release.Name }}
{{- $group := "rigger.rigger.github.io" }}
{{- $subjects := list (dict "kind" "ServiceAccount" "name" $name "namespace" $.Release.Namespace) | toJson }}
{{ $.Files.Get "files/cloudresource.yaml" }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ $name }}, namespace: {{ $.Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ $name }}}
rules:
  - {apiGroups: [{{ $group }}], resources: [cloudresources, cloudresources/status], verbs: [get, list, watch, update, patch]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ $name }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects: {{ $subjects }}
---
# Whoever may edit a namespace may edit its objects, and so may Crossplane.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.crossplane.io/aggregate-to-crossplane: "true"
rules:
  - {apiGroups: [{{ $group }}], resources: [cloudresources], verbs: [get, list, watch, create, update, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ $name }}-lease, namespace: {{ $.Release.Namespace }}}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ $name }}-lease, namespace: {{ $.Release.Namespace }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-lease}
subjects: {{ $subjects }}
{{- range .namespaces }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ $.Values.controller.serviceAccount }}, namespace: {{ quote . }}}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ $name }}, namespace: {{ quote . }}}
rules:
  - {apiGroups: [""], resources: [serviceaccounts/token], resourceNames: [{{ $.Values.controller.serviceAccount }}], verbs: [create]}
  - {apiGroups: [""], resources: [secrets], verbs: [get, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ $name }}, namespace: {{ quote . }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects: {{ $subjects }}
{{- end }}
{{- $url := .url }}
{{- if not $url }}
{{- $url = include "rigger.apiUrl" $ }}
{{- end }}
{{- with $.Values.apiAuthority }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ $name }}, namespace: {{ $.Release.Namespace }}}
data: {api-ca.crt: {{ quote . }}}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace }}
  labels: {{- include "rigger.labels" (list $.Release.Name "controller") | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "rigger.labels" (list $.Release.Name "controller") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "rigger.labels" (list $.Release.Name "controller") | nindent 8 }}
      annotations:
        checksum/config: {{ toJson $.Values.apiAuthority | sha256sum | quote }}
    spec:
      {{- include "rigger.pod" $ | nindent 6 }}
      serviceAccountName: {{ $name }}
      containers:
        - name: controller
          {{- include "rigger.container" $ | nindent 10 }}
          command: [rigger-controller]
          args:
            - {{ printf "--url=%s" $url | quote }}
            - {{ printf "--service-account=%s" .serviceAccount | quote }}
            - {{ printf "--cluster=%s" .cluster | quote }}
            - {{ printf "--interval=%s" .interval | quote }}
            - --listen=:8080
            - --leader-elect
          livenessProbe:
            httpGet: {path: /healthz, port: 8080}
          resources: {{ toJson .resources }}
          {{- if $.Values.apiAuthority }}
          env:
            - {name: SSL_CERT_FILE, value: /etc/rigger/api-ca.crt}
          volumeMounts:
            - {name: config, mountPath: /etc/rigger, readOnly: true}
      volumes:
        - {name: config, configMap: {name: {{ $name }}}}
          {{- end }}
{{- end }}
{{- end }}
