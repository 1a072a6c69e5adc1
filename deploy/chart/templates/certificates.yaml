{{- $name := include "patchguard.name" . }}
{{- if not .Values.certManager.enabled }}
# The replicas fill this in. It comes with the install because RBAC cannot limit `create` to one name.
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-tls
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "patchguard.selector" . | nindent 4 }}
type: Opaque
{{- else }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "patchguard.metadata" . | nindent 2 }}
spec:
  secretName: {{ $name }}-issued
  dnsNames: [{{ $name }}.{{ .Release.Namespace }}.svc]
  issuerRef: {{ .Values.certManager.issuerRef | default (dict "name" $name) | toJson }}
{{- if not .Values.certManager.issuerRef }}
---
# A lasting CA, so that the caBundle stays the same while the kubelet brings a renewed certificate in.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-ca
  namespace: {{ quote .Release.Namespace }}
spec:
  isCA: true
  commonName: {{ $name }}-ca
  duration: 87600h
  secretName: {{ $name }}-ca
  privateKey: { algorithm: ECDSA, rotationPolicy: Never }
  issuerRef: { name: {{ $name }}-root }
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-root
  namespace: {{ quote .Release.Namespace }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "patchguard.metadata" . | nindent 2 }}
spec:
  ca: { secretName: {{ $name }}-ca }
{{- end }}
{{- end }}
