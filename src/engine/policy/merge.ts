import { equal } from '../fields/json.js';
import { unique } from '../text/collections.js';
import { type PolicyData, policySchema } from './schema.js';

export function mapLists<Name extends string, Value>(
  lists: Record<Name, string[]>,
  convert: (list: string[], name: Name) => Value,
): Record<Name, Value> {
  const entries = Object.entries<string[]>(lists).map(([name, list]) => [name, convert(list, name as Name)]);
  return Object.fromEntries(entries) as Record<Name, Value>;
}

const { thresholds: USUAL } = policySchema.parse({});

/** Lists add up. Where both set one value, `later` wins. */
export function mergePolicies(base: PolicyData, later: PolicyData): PolicyData {
  const joined = <Name extends string>(lists: Record<Name, string[]>, more: Record<Name, string[]>) =>
    mapLists(lists, (list, name) => unique([...list, ...more[name]]));
  const threshold = <Rule extends keyof typeof USUAL>(rule: Rule): (typeof USUAL)[Rule] =>
    (equal(later.thresholds[rule], USUAL[rule]) ? base : later).thresholds[rule];
  return {
    ...base,
    ...later,
    rules: { ...base.rules, ...later.rules },
    builtIn: base.builtIn && later.builtIn,
    overrides: [...base.overrides, ...later.overrides],
    allow: [...base.allow, ...later.allow],
    protect: [...base.protect, ...later.protect],
    redact: [...base.redact, ...later.redact],
    harmless: [...base.harmless, ...later.harmless],
    mask: [...base.mask, ...later.mask],
    unmask: [...base.unmask, ...later.unmask],
    thresholds: {
      'conflict-burst': threshold('conflict-burst'),
      'write-loop': threshold('write-loop'),
      'field-fight': threshold('field-fight'),
    },
    managers: joined(base.managers, later.managers),
    users: joined(base.users, later.users),
    markers: joined(base.markers, later.markers),
    fields: joined(base.fields, later.fields),
  };
}
