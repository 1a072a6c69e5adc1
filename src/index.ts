import type { Json } from './engine/fields/json.js';
import type { PatchOperation } from './engine/fields/json-patch.js';
import { parseExact, stringifyExact } from './engine/fields/json-text.js';
import type { Finding } from './engine/findings/finding.js';
import { Guard } from './engine/guard/guard.js';
import type { SeenAt } from './engine/guard/response.js';
import { NOTHING_TO_SAY } from './engine/guard/verdict.js';
import { parsePolicy, validatePolicy } from './engine/policy/parse.js';
import { Policy } from './engine/policy/policy.js';
import type { PolicyFile } from './engine/policy/schema.js';
import type { Mode } from './engine/policy/vocabulary.js';
import { DEFINES_NOTHING, kindsDefinedBy, schemasOf } from './engine/shape/definitions.js';
import { InputError } from './engine/text/input-error.js';
import { readReview } from './engine/write/admission-review.js';
import { asManifest, updateBetween, type WriteDetails, wholeWrite } from './engine/write/from-objects.js';
import type { Update } from './engine/write/update.js';

export type { Finding, Mode, PolicyFile };

export interface GuardOptions {
  /** A policy, as data or as the text of its file. */
  readonly policy?: PolicyFile | string;
  /** Replaces the policy's top-level mode. */
  readonly mode?: Mode;
  /** CustomResourceDefinitions as in their manifests, or `/openapi/v3` documents. Other objects are passed over. */
  readonly crds?: readonly object[];
}

export interface Verdict {
  readonly allowed: boolean;
  /** Why the write is denied. */
  readonly denial?: string;
  /** The JSON Patch that the mutating hook would send. */
  readonly patch?: readonly PatchOperation[];
  readonly warnings: readonly string[];
  readonly findings: readonly Finding[];
}

export interface PatchGuard {
  /** Judges the write that turns one whole object into the other. With null for one, it is a CREATE or a DELETE. */
  check(oldObject: object | null, newObject: object | null, write?: WriteDetails & { readonly now?: Date }): Verdict;
  /** Judges an AdmissionReview as one hook would or, with no stage, as both together. */
  review(admissionReview: object, call?: { readonly stage?: 'mutate' | 'validate'; readonly now?: Date }): Verdict;
}

/** The server's own engine, with a history of its own. It does no I/O. Bad input, and any fault, throws. */
export function createGuard({ policy, mode, crds = [] }: GuardOptions = {}): PatchGuard {
  const data = typeof policy === 'string' ? parsePolicy(policy, 'policy') : validatePolicy(policy);
  const guard = new Guard(new Policy(data, { mode: validatePolicy({ mode }).mode }));
  const kinds = crds.flatMap((record) => kindsDefinedBy(asSent(record)));
  if (crds.length > 0 && kinds.length === 0) throw new InputError(`crds ${DEFINES_NOTHING}`);
  guard.schemas = schemasOf(kinds);
  const judge = (update: Update | undefined, seenAt: SeenAt, now = new Date()): Verdict => {
    const { denial, patch, warnings, findings, faults } = update
      ? guard.review(update, seenAt, now.getTime())
      : NOTHING_TO_SAY;
    if (faults[0]) throw faults[0].error;
    return { allowed: denial === undefined, denial, patch, warnings, findings };
  };
  return {
    check(oldObject, newObject, write = {}) {
      const before = asManifest(asSent(oldObject ?? newObject));
      const operation = newObject === null ? 'deletion' : oldObject === null ? 'creation' : undefined;
      const update = operation
        ? wholeWrite(operation, before, write)
        : updateBetween(before, asManifest(asSent(newObject)), write);
      return judge(update, 'sole', write.now);
    },
    review: (review, { stage, now } = {}) => judge(readReview(asSent(review)).update, stage ?? 'sole', now),
  };
}

/** A client's models hold Dates and undefined, which an API server would get as text and not at all. */
function asSent(value: object | null): Json {
  return parseExact(stringifyExact(value) ?? 'null');
}
