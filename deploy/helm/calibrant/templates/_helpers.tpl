{{- define "calibrant.services" -}}
predictions outcomes calibrator selector
{{- end }}

{{/* What the HTTPRoute and the Ingress let in. There is no catch-all, so /metrics and the probes stay inside. */}}
{{- define "calibrant.publicPaths" -}}
- { path: /v1/predictions, service: predictions }
- { path: /v1/outcomes, service: outcomes }
- { path: /v1/select, service: selector }
- { path: /v1/pools, service: calibrator, prefix: true }
- { path: /openapi.json, service: calibrator }
- { path: /, service: calibrator }
{{- end }}

{{/* Short enough that a service's name still fits in a DNS label behind it. */}}
{{- define "calibrant.name" -}}
{{- contains "calibrant" .Release.Name | ternary .Release.Name (printf "%s-calibrant" .Release.Name) | trunc 51 | trimSuffix "-" }}
{{- end }}

{{- define "calibrant.selectorLabels" -}}
app.kubernetes.io/name: calibrant
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes the root context and a service's name. */}}
{{- define "calibrant.serviceLabels" -}}
{{ include "calibrant.selectorLabels" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Takes `root`, and optionally `service`, `suffix` and more `labels`. */}}
{{- define "calibrant.metadata" -}}
name: {{ list (include "calibrant.name" .root) .service .suffix | compact | join "-" }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "calibrant.selectorLabels" .root | nindent 2 }}
  {{- with .service }}
  app.kubernetes.io/component: {{ . }}
  {{- end }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
  {{- with .labels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* Every setting that names a file, with the Secret and the key that hold it. */}}
{{- define "calibrant.files" -}}
{{- $files := deepCopy (.Values.secretFiles | default dict) }}
{{- if .Values.apiKeys.enabled }}
{{- $_ := set $files "CALIBRANT_KEYS_FILE" .Values.apiKeys }}
{{- end }}
{{- toJson $files }}
{{- end }}

{{- define "calibrant.volumeName" -}}
{{ trimPrefix "CALIBRANT_" . | trimSuffix "_FILE" | lower | replace "_" "-" }}
{{- end }}

{{- define "calibrant.env" -}}
{{- if eq (empty .Values.settings.CALIBRANT_KAFKA_BROKERS) (empty .Values.secretSettings.CALIBRANT_KAFKA_BROKERS) }}
{{- fail "Give CALIBRANT_KAFKA_BROKERS in exactly one of settings and secretSettings. null removes the default." }}
{{- end -}}
- name: CALIBRANT_HOST
  value: "::"
- name: CALIBRANT_PORT
  value: "8080"
{{- if not .Values.apiKeys.enabled }}
- name: CALIBRANT_ALLOW_UNAUTHENTICATED
  value: "true"
{{- end }}
{{- if and .Values.pools (not .Values.settings.CALIBRANT_POOLS) }}
- name: CALIBRANT_POOLS
  value: declared
{{- end }}
{{- range $name, $value := .Values.settings }}
- name: {{ $name }}
  {{- /* Helm would print a million as 1e+06. */}}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- range $name, $source := .Values.secretSettings }}
- name: {{ $name }}
  valueFrom:
    secretKeyRef:
      name: {{ $source.secret | quote }}
      key: {{ $source.key | quote }}
{{- end }}
{{- range $name, $source := include "calibrant.files" . | fromJson }}
- name: {{ $name }}
  value: /etc/calibrant/{{ include "calibrant.volumeName" $name }}/{{ $source.key }}
{{- end }}
{{- end }}

{{/* Takes the root context and a component's name. */}}
{{- define "calibrant.podMetadata" -}}
{{- $pods := (first .).Values.pods -}}
labels:
  {{- merge (include "calibrant.serviceLabels" . | fromYaml) ($pods.labels | default dict) | toYaml | nindent 2 }}
{{- with $pods.annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "calibrant.podSpec" -}}
automountServiceAccountToken: false
# They would be CALIBRANT_* variables, like the settings.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
  {{- with $.Values.pods.userId }}
  runAsUser: {{ int64 . }}
  runAsGroup: {{ int64 . }}
  fsGroup: {{ int64 . }}
  {{- end }}
{{- with $.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field := list "nodeSelector" "tolerations" "priorityClassName" }}
{{- with index $.Values.pods $field }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes the root context and a tag that overrides the image's. */}}
{{- define "calibrant.container" -}}
{{- $root := first . -}}
image: "{{ $root.Values.image.repository }}:{{ coalesce (last .) $root.Values.image.tag $root.Chart.AppVersion }}"
imagePullPolicy: {{ $root.Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}
