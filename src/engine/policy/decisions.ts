import { field, isObject, type Json, textField } from '../fields/json.js';
import { parseJson, stringifyExact } from '../fields/json-text.js';
import { InputError } from '../text/input-error.js';
import { clip, printable } from '../text/phrases.js';
import { type Place, validate } from './parse.js';
import { type DecisionSpec, decisionSchema } from './schema.js';
import { LAST_APPLIED } from './vocabulary.js';

export const POLICY_OBJECT = { apiVersion: 'patchguard.io/v1', kind: 'Policy' } as const;
export const DECISION_LIMITS = { count: 2000, kibEach: 64, mibInAll: 4 };

/** A Policy object. One that is passed over has a `problem` in place of its spec. */
export interface PolicyDecision {
  readonly name: string;
  readonly created: string;
  readonly bytes: number;
  readonly spec?: DecisionSpec;
  readonly problem?: string;
}

export type DecisionStates = Record<'active' | 'expired' | 'broken', PolicyDecision[]>;

/** `kubectl apply` drops a key that has no value before it sends the object, and keeps it only in its annotation. */
function withBlanks(stored: Json | undefined, typed: Json | undefined): Json | undefined {
  if (Array.isArray(stored) && Array.isArray(typed))
    return stored.map((item, at) => withBlanks(item, typed[at]) ?? null);
  if (!isObject(stored) || !isObject(typed)) return stored;
  const blanks = Object.entries(typed).filter(([, value]) => value === null);
  const kept = Object.entries(stored).map(([key, value]) => [key, withBlanks(value, field(typed, key))]);
  return Object.fromEntries([...blanks, ...kept]);
}

function lastApplied(metadata: Json | undefined): Json | undefined {
  try {
    return parseJson(textField(field(metadata, 'annotations'), LAST_APPLIED) || '{}');
  } catch {
    return undefined;
  }
}

/** `where` names the place of a problem in the spec. */
export function readDecision(object: Json, where?: (place: Place) => string): PolicyDecision {
  const metadata = field(object, 'metadata');
  const spec = withBlanks(field(object, 'spec'), field(lastApplied(metadata), 'spec'));
  const name = textField(metadata, 'name');
  const bytes = Buffer.byteLength(stringifyExact(spec ?? null));
  const about = { name, bytes, created: textField(metadata, 'creationTimestamp') };
  const at = where ?? (() => printable(name));
  if (spec === undefined) return { ...about, problem: `${at([])}: it has no spec` };
  if (bytes > DECISION_LIMITS.kibEach * 1024)
    return { ...about, problem: `${at([])}: it is over the limit of ${DECISION_LIMITS.kibEach} KiB` };
  try {
    return { ...about, spec: validate(decisionSchema, spec, at) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...about, problem: clip(error.message, 1000) };
  }
}

export const expiryOf = ({ spec }: PolicyDecision): number =>
  spec?.expires ? Date.parse(spec.expires) : Number.POSITIVE_INFINITY;

const byName = (a: PolicyDecision, b: PolicyDecision): number => Number(a.name > b.name) - Number(a.name < b.name);

/** The oldest get the room, so that a new one never costs another its place. They take effect in the order of their names. */
export function statesOf(decisions: readonly PolicyDecision[], now: number): DecisionStates {
  const states: DecisionStates = { active: [], expired: [], broken: [] };
  const { count, mibInAll } = DECISION_LIMITS;
  let room = mibInAll * 2 ** 20;
  for (const decision of decisions.toSorted((a, b) => a.created.localeCompare(b.created) || byName(a, b))) {
    if (decision.problem) states.broken.push(decision);
    else if (expiryOf(decision) <= now) states.expired.push(decision);
    else if (states.active.length < count && decision.bytes <= room) {
      states.active.push(decision);
      room -= decision.bytes;
    } else {
      const problem = `${printable(decision.name)}: it is past the limit of ${count} decisions and ${mibInAll} MiB`;
      states.broken.push({ ...decision, problem });
    }
  }
  states.active.sort(byName);
  return states;
}
