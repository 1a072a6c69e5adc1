apiVersion: v2
name: patchguard
description: An admission webhook that logs, denies or repairs destructive updates
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
