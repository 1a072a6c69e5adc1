// The webhook configurations of a test's API server, as it stores them.
import { randomUUID } from 'node:crypto';

export const STAGES = { mutate: 'Mutating', validate: 'Validating' } as const;
export type Stage = keyof typeof STAGES;

export const API_SERVER_USER = 'system:apiserver';
/** Mutating configurations run in name order, and the suite's own should go first. */
const NAME = 'zzz-patchguard-test';

export const keyOf = (stage: Stage): string => `${STAGES[stage].toLowerCase()}webhookconfigurations/${NAME}`;

const rule = (operations: string[], group: string, resource: string) => ({
  operations,
  apiGroups: [group],
  apiVersions: ['*'],
  resources: [resource],
  scope: '*',
});

export function configurationOf(stage: Stage, url: string, ca: string, plants: boolean): string {
  const rules = [
    rule(['UPDATE'], '*', '*/*'),
    // An API server makes these as it starts, which shows that the hooks are live.
    rule(['CREATE'], '', 'namespaces'),
    ...(stage === 'validate' || plants ? [rule(['CREATE', 'DELETE'], '*', '*')] : []),
  ];
  const webhook = {
    name: `${stage}.test.patchguard.io`,
    clientConfig: { url: `${url}/${stage}`, caBundle: Buffer.from(ca).toString('base64') },
    rules,
    // Its updates of each CRD's status would be most of a short suite's bytes.
    matchConditions: [
      {
        name: 'wanted',
        expression: `request.userInfo.username != "${API_SERVER_USER}" || request.resource.resource in ["namespaces", "leases"]`,
      },
    ],
    ...{ failurePolicy: 'Ignore', sideEffects: 'NoneOnDryRun', admissionReviewVersions: ['v1'], timeoutSeconds: 30 },
  };
  return JSON.stringify({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: `${STAGES[stage]}WebhookConfiguration`,
    metadata: {
      name: NAME,
      uid: randomUUID(),
      generation: 1,
      creationTimestamp: new Date().toISOString().replace(/\.\d+/, ''),
    },
    webhooks: [webhook],
  });
}
