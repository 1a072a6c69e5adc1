// What `doctor` and a replica say to each other through the API server: an annotation in, a warning out.
import { z } from 'zod';
import { field, type JsonObject, textField } from '../fields/json.js';
import type { Update } from './update.js';

export const PROBE_ANNOTATION = 'patchguard.io/probe';
const NONCE = /^[\w-]{1,40}$/;
/** Of `doctor`'s own nonces. It leaves room in the warning for the largest state. */
export const NONCE_LENGTH = 8;

/** No free text, since anyone who may patch a guarded object can ask. */
const replicaState = z.object({
  mode: z.string(),
  /** How many overrides set another mode. */
  otherModes: z.number(),
  emergencySwitch: z.boolean(),
  policyValid: z.boolean(),
  schemaKinds: z.number(),
  schemasMissing: z.number(),
  storeDrops: z.number(),
  /** Only while the decisions have yet to be read. */
  unread: z.boolean().optional(),
  /** How many reviews came without the token, if any did. */
  unverified: z.number().optional(),
  /** Only where this very call came without it. */
  noToken: z.boolean().optional(),
});
export type ReplicaState = z.infer<typeof replicaState>;

const nonceOn = (object: JsonObject): string => textField(field(object.metadata, 'annotations'), PROBE_ANNOTATION);
const prefix = (nonce: string, hook: string): string => `${PROBE_ANNOTATION} ${nonce} ${hook} `;

/** Only a dry run that sets the annotation is a probe, so no real write gets past the guard with it. */
export function probeNonce(update: Update): string | undefined {
  if (!update.dryRun) return undefined;
  const nonce = nonceOn(update.after);
  return NONCE.test(nonce) && nonce !== nonceOn(update.before) ? nonce : undefined;
}

/** It stays under the 256 characters to which the API server may cut a warning. */
export function probeWarning(nonce: string, hook: string, state: ReplicaState): string {
  return prefix(nonce, hook) + JSON.stringify(state);
}

export function stateIn(warnings: readonly string[], nonce: string, hook: string): ReplicaState | undefined {
  const start = prefix(nonce, hook);
  const warning = warnings.find((each) => each.startsWith(start));
  return warning ? replicaState.parse(JSON.parse(warning.slice(start.length))) : undefined;
}
