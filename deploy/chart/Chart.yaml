apiVersion: v2
name: patchguard
description: An admission webhook that records, blocks and undoes writes that lose data
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
