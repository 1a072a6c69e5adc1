// The chart's values schema. It holds the policy's own, so that helm refuses a policy that would stop a Pod.
import { z } from 'zod';
import { policyJsonSchema } from '../dist/engine/policy/schema.js';
import { MODES } from '../dist/engine/policy/vocabulary.js';

const section = (fields) => z.strictObject(fields).partial();
const anyMap = z.looseObject({});
const labels = z.record(z.string(), z.string());
const names = z.array(z.string());
const groups = z.array(z.string().regex(/^(\*|[a-z0-9.-]*)$/));
const port = z.int().min(1).max(65_535);
const named = z.array(z.looseObject({ name: z.string().min(1) }));
const labelSelector = section({
  matchLabels: labels,
  matchExpressions: z.array(
    z.strictObject({
      key: z.string().min(1),
      operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']),
      values: names.optional(),
    }),
  ),
});
const monitoring = section({ enabled: z.boolean(), labels });

const values = section({
  global: anyMap,
  enabled: z.boolean().describe('For a parent chart that makes this one conditional.'),
  image: section({
    repository: z.string().min(1),
    tag: z.union([z.string(), z.int()]),
    pullPolicy: z.enum(['Always', 'IfNotPresent', 'Never']),
    pullSecrets: z.array(z.strictObject({ name: z.string() })),
  }),
  policy: anyMap,
  mode: z.enum(['', ...MODES]),
  dryRun: z.boolean(),
  webhook: section({
    mutating: z.boolean(),
    failurePolicy: z.enum(['Ignore', 'Fail']),
    timeoutSeconds: z.int().min(1).max(30),
    groups,
    extraGroups: groups,
    extraRules: z.array(z.strictObject({ apiGroups: groups.min(1), resources: names.min(1) })),
    excludedNamespaces: names,
    namespaceSelector: labelSelector,
    objectSelector: labelSelector,
    annotations: labels,
  }),
  store: section({
    enabled: z.boolean(),
    installCRD: z.boolean(),
    maxRecords: z.int().min(10).max(100_000),
    maxBytes: z
      .int()
      .min(2 ** 20)
      .max(2 ** 30),
    maxAgeSeconds: z
      .int()
      .min(1)
      .max(3650 * 86_400),
    writesPerSecond: z.int().min(1).max(1000),
  }),
  decisions: section({ enabled: z.boolean(), installCRD: z.boolean() }),
  openReports: section({ enabled: z.boolean() }),
  clusterName: z.string().max(253),
  certificates: section({
    lifetimeSeconds: z
      .int()
      .min(12)
      .max(3650 * 86_400),
  }),
  certManager: section({ enabled: z.boolean(), issuerRef: anyMap, token: z.string().regex(/^([a-z0-9]{32,63})?$/) }),
  clientCAConfigMap: z.string(),
  replicas: z.int().min(0),
  host: z.string().min(1),
  port,
  metricsPort: port,
  hostNetwork: z.boolean(),
  shutdownDelaySeconds: z.int().min(0).max(600),
  resources: anyMap,
  priorityClassName: z.string(),
  nodeSelector: labels,
  tolerations: z.array(anyMap),
  affinity: section({ nodeAffinity: anyMap, podAffinity: anyMap, podAntiAffinity: anyMap }),
  podAnnotations: labels,
  podLabels: labels,
  podSecurityContext: anyMap,
  securityContext: anyMap,
  extraArgs: names,
  extraEnv: named,
  extraVolumes: named,
  extraVolumeMounts: z.array(z.looseObject({ name: z.string().min(1), mountPath: z.string().min(1) })),
  autoscaling: section({
    enabled: z.boolean(),
    maxReplicas: z.int().min(1),
    targetCPU: z.union([z.string(), z.number()]),
  }),
  networkPolicy: section({ enabled: z.boolean(), apiServerPeers: z.array(anyMap), metricsPeers: z.array(anyMap) }),
  serviceMonitor: monitoring,
  alerts: monitoring,
  dashboard: monitoring,
});

export function valuesSchema() {
  const schema = z.toJSONSchema(values, { target: 'draft-7' });
  const { $schema, ...policy } = policyJsonSchema();
  schema.properties.policy = policy;
  // Helm reads a bare `off` as false.
  const withFalse = (_key, node) => (node?.enum?.includes('off') ? { enum: [...node.enum, false] } : node);
  return `${JSON.stringify(schema, withFalse, 2)}\n`;
}
