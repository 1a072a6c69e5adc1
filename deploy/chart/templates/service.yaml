apiVersion: v1
kind: Service
metadata:
  {{- include "patchguard.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "patchguard.selector" . | nindent 4 }}
  ports:
    - { name: https, port: 443, targetPort: https }
    - { name: metrics, port: 8080, targetPort: metrics }
