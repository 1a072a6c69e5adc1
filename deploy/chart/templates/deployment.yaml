{{- $name := include "patchguard.name" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "patchguard.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      {{- include "patchguard.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "patchguard.selector" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      # Service links would set PATCHGUARD_PORT, which is also a flag.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 20 }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "patchguard.selector" . | nindent 14 }}
      {{- $placement := pick .Values "priorityClassName" "nodeSelector" "tolerations" }}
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
            - --port=8443
            - --metrics-port=8080
            - --policy=/etc/patchguard/policy/policy.yaml
            - --shutdown-delay={{ .Values.shutdownDelaySeconds }}
            {{- $store := include "patchguard.store" . | fromYaml }}
            {{- if $store.enabled }}
            - --store={{ .Release.Namespace }}
            - --store-max-records={{ int64 $store.maxRecords }}
            - --store-max-bytes={{ int64 $store.maxBytes }}
            - --store-max-age={{ int64 $store.maxAgeSeconds }}
            - --store-writes-per-second={{ int64 $store.writesPerSecond }}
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
            - --validating-webhook={{ include "patchguard.webhookName" . }}
            {{- if .Values.webhook.mutating }}
            - --mutating-webhook={{ include "patchguard.webhookName" . }}
            {{- end }}
            {{- end }}
            {{- if .Values.clientCAConfigMap }}
            - --client-ca=/etc/patchguard/client-ca/ca.crt
            {{- end }}
          ports:
            - { name: https, containerPort: 8443 }
            - { name: metrics, containerPort: 8080 }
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
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: policy, mountPath: /etc/patchguard/policy, readOnly: true }
            {{- if .Values.certManager.enabled }}
            - { name: tls, mountPath: /etc/patchguard/tls, readOnly: true }
            {{- end }}
            {{- if .Values.clientCAConfigMap }}
            - { name: client-ca, mountPath: /etc/patchguard/client-ca, readOnly: true }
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
