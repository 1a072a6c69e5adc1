{{- $name := include "patchguard.name" . }}
{{- $port := .Values.port | int }}
{{- $metricsPort := .Values.metricsPort | int }}
{{- $podSecurity := dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") }}
{{- $security := dict "allowPrivilegeEscalation" false "readOnlyRootFilesystem" true "capabilities" (dict "drop" (list "ALL")) }}
{{- if eq $port $metricsPort }}
{{- fail "port and metricsPort must differ" }}
{{- end }}
{{- if and .Values.hostNetwork (has 10250 (list $port $metricsPort)) }}
{{- fail "with hostNetwork, port 10250 is the kubelet's: choose another" }}
{{- end }}
{{- /* The other objects are rendered from these values, and would not follow a flag. */}}
{{- range $flag, $value := dict "mode" "mode" "dry-run" "dryRun" "policy" "policy" "port" "port" "metrics-port" "metricsPort" }}
{{- range $.Values.extraArgs }}
{{- if regexMatch (printf "^--%s(=|$)" $flag) . }}
{{- fail (printf "extraArgs cannot hold --%s: set the value %s" $flag $value) }}
{{- end }}
{{- end }}
{{- range $.Values.extraEnv }}
{{- if eq .name (print "PATCHGUARD_" (snakecase $value | upper)) }}
{{- fail (printf "extraEnv cannot hold %s: set the value %s" .name $value) }}
{{- end }}
{{- end }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "patchguard.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    {{- /* On the host's ports, a new Pod may find no node until an old one has left. */}}
    rollingUpdate: { maxUnavailable: {{ if .Values.hostNetwork }}1{{ else }}0{{ end }}, maxSurge: 1 }
  selector:
    matchLabels:
      {{- include "patchguard.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "patchguard.selector" . | nindent 8 }}
        {{- with omit (.Values.podLabels | default dict) "app.kubernetes.io/name" "app.kubernetes.io/instance" }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      # Service links would set PATCHGUARD_PORT, which is also a flag.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 20 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      securityContext:
        {{- mergeOverwrite $podSecurity (.Values.podSecurityContext | default dict) | toYaml | nindent 8 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "patchguard.selector" . | nindent 14 }}
      {{- $placement := pick .Values "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- range $key, $value := set $placement "imagePullSecrets" .Values.image.pullSecrets }}
      {{- if $value }}
      {{ $key }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
      containers:
        - name: patchguard
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - {{ print "--host=" .Values.host | quote }}
            - --port={{ $port }}
            - --metrics-port={{ $metricsPort }}
            - --policy=/etc/patchguard/policy/policy.yaml
            - --shutdown-delay={{ .Values.shutdownDelaySeconds }}
            {{- $store := .Values.store }}
            {{- if $store.enabled }}
            - --store={{ .Release.Namespace }}
            - --store-max-records={{ int64 $store.maxRecords }}
            - --store-max-bytes={{ int64 $store.maxBytes }}
            - --store-max-age={{ int64 $store.maxAgeSeconds }}
            - --store-writes-per-second={{ int64 $store.writesPerSecond }}
            {{- end }}
            {{- if .Values.decisions.enabled }}
            - --policies={{ .Release.Namespace }}
            {{- end }}
            {{- if .Values.dryRun }}
            - --dry-run
            {{- end }}
            {{- if .Values.certManager.enabled }}
            - --cert-dir=/etc/patchguard/tls
            {{- else }}
            - --service={{ .Release.Namespace }}/{{ $name }}
            - --cert-secret={{ $name }}-tls
            - --cert-lifetime={{ int64 .Values.certificates.lifetimeSeconds }}
            {{- end }}
            - --validating-webhook={{ include "patchguard.webhookName" . }}
            {{- if .Values.webhook.mutating }}
            - --mutating-webhook={{ include "patchguard.webhookName" . }}
            {{- end }}
            {{- with .Values.clusterName }}
            - {{ print "--cluster-name=" . | toJson }}
            {{- end }}
            {{- if .Values.openReports.enabled }}
            - --open-reports
            {{- end }}
            {{- if .Values.clientCAConfigMap }}
            - --client-ca=/etc/patchguard/client-ca/ca.crt
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ toJson . }}
            {{- end }}
          {{- with .Values.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - { name: https, containerPort: {{ $port }} }
            - { name: metrics, containerPort: {{ $metricsPort }} }
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- mergeOverwrite $security (.Values.securityContext | default dict) | toYaml | nindent 12 }}
          volumeMounts:
            - { name: policy, mountPath: /etc/patchguard/policy, readOnly: true }
            {{- if .Values.certManager.enabled }}
            - { name: tls, mountPath: /etc/patchguard/tls, readOnly: true }
            {{- end }}
            {{- if .Values.clientCAConfigMap }}
            - { name: client-ca, mountPath: /etc/patchguard/client-ca, readOnly: true }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: policy
          configMap: { name: {{ $name }} }
        {{- if .Values.certManager.enabled }}
        - name: tls
          secret: { secretName: {{ $name }}-issued }
        {{- end }}
        {{- with .Values.clientCAConfigMap }}
        - name: client-ca
          configMap: { name: {{ quote . }} }
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
