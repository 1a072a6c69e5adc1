import type { Counter, Gauge } from 'prom-client';
import type { Policy } from '../../engine/policy/policy.js';
import type { ReplicaState } from '../../engine/write/probe.js';
import type { Metrics } from '../sinks/metrics.js';

async function total(metric: Counter | Gauge): Promise<number> {
  return (await metric.get()).values.reduce((sum, { value }) => sum + value, 0);
}

/** What this replica has in force. It is read from its metrics, so `doctor` and the alerts agree. */
export async function replicaState(
  { data, emergencySwitch }: Policy,
  metrics: Metrics,
  isVerified: boolean,
): Promise<ReplicaState> {
  const unverified = await total(metrics.unverifiedReviews);
  return {
    mode: data.mode,
    otherModes: data.overrides.filter(({ mode }) => mode && mode !== data.mode).length,
    emergencySwitch,
    policyValid: (await total(metrics.policyValid)) === 1,
    schemaKinds: await total(metrics.schemaKinds),
    schemasMissing: await total(metrics.schemasMissing),
    storeDrops: await total(metrics.storeDrops),
    ...((await total(metrics.decisionsRead)) === 0 && { unread: true }),
    ...(unverified > 0 && { unverified }),
    ...(!isVerified && { noToken: true }),
  };
}
