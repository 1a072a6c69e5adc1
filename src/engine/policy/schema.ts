import { z } from 'zod';
import { parsePath } from '../fields/path-parser.js';
import { messageOf } from '../text/input-error.js';
import type { RuleId, Setting } from './vocabulary.js';
import {
  ADVISORY_RULES,
  ADVISORY_SETTINGS,
  BLOCK_LEVELS,
  BLOCKING_RULES,
  HARMS,
  MODES,
  RULE_IDS,
  SETTINGS,
} from './vocabulary.js';

/** Twice the longest path that a finding holds, since each character may need a backslash. */
const MAX_PATTERN = 4096;
const pattern = z.string().max(MAX_PATTERN, `is over the limit of ${MAX_PATTERN} characters`);

const pathPattern = pattern.superRefine((text, context) => {
  try {
    parsePath(text);
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
  }
});

// An empty list would read as "all" to some and "none" to others.
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).min(1, 'is empty: list something or leave it out');
const names = (description: string) => listOf(pattern).optional().describe(description);
const paths = listOf(pathPattern).describe('Paths as findings print them. * and ? match within a step, ** any depth.');

const kindSelector = {
  groups: names('API groups; "" is the core group.'),
  kinds: names('Kinds, such as Machine.'),
};
const selector = {
  ...kindSelector,
  namespaces: names('Namespaces of the object.'),
  names: names('Names of the object.'),
  users: names('User names, such as system:serviceaccount:NAMESPACE:NAME.'),
};

const rules = z.strictObject(
  Object.fromEntries([
    ...BLOCKING_RULES.map((id) => [id, z.enum(SETTINGS).optional()]),
    ...ADVISORY_RULES.map((id) => [id, z.enum(ADVISORY_SETTINGS).optional()]),
  ]),
) as z.ZodType<Partial<Record<RuleId, Setting>>, Partial<Record<RuleId, Setting>>>;

const behaviour = {
  mode: z.enum(MODES).optional().describe('dry-run logs, enforce denies errors, repair puts lost values back.'),
  blockAt: z
    .enum(BLOCK_LEVELS)
    .optional()
    .describe('Where the loss rules act: on what must stay, on all errors, or on warnings too.'),
  rules: rules.optional().describe('What to do about each rule, in place of what the mode would do.'),
};

const allowEntry = z
  .strictObject({
    ...selector,
    managers: names('Field managers of the writer.'),
    rules: listOf(z.enum(RULE_IDS)).optional().describe('The rules to silence. Default: the three rules for removals.'),
    paths: paths.optional(),
    reason: z.string().optional().describe('Why this is healthy, for the next reader.'),
  })
  .refine((entry) => Object.keys(entry).some((key) => key !== 'reason'), 'would allow everything: name users or paths');

const protectEntry = z
  .strictObject({
    ...selector,
    paths: paths.optional(),
    against: listOf(z.enum(HARMS)).optional().describe('What it stops. Default: removal.'),
    except: z
      .strictObject({ users: selector.users, managers: names('Field managers.') })
      .refine(({ users, managers }) => users ?? managers, 'is empty: name users or managers')
      .optional()
      .describe('Who may do it all the same. A match in either list is enough.'),
  })
  .refine(({ paths, against }) => paths ?? against?.every((harm) => harm === 'deletion'), {
    path: ['paths'],
    error: 'is missing: only an entry against deletion alone needs none',
  });
const pathsOfKinds = z.strictObject({ ...kindSelector, paths });
const count = (value: number) => z.int().min(2).max(1000).default(value);
const seconds = (value: number) => z.number().positive().max(3600).default(value);
const words = (description: string) => z.array(pattern).default([]).describe(description);

const entries = {
  overrides: z
    .array(z.strictObject({ ...selector, ...behaviour }))
    .default([])
    .describe('Other behaviour for some writes. Later entries win.'),
  allow: z.array(allowEntry).default([]).describe('Writes that look wrong and are meant.'),
  protect: z.array(protectEntry).default([]).describe('What may not be removed, overwritten or deleted.'),
};

/** The spec of a Policy object. */
export const decisionSchema = z.strictObject({
  ...entries,
  reason: z.string().optional().describe('Why, for the next reader.'),
  expires: z.iso
    .datetime({ offset: true, error: 'must be a time with its zone, such as 2026-01-01T10:00:00Z' })
    .optional()
    .describe('From this time on it has no effect.'),
});
export type DecisionSpec = z.output<typeof decisionSchema>;

export const policySchema = z.strictObject({
  ...behaviour,
  builtIn: z.boolean().default(true).describe('Whether the lists below add to the built-in policy or replace it.'),
  ...entries,
  redact: z.array(pathsOfKinds).default([]).describe('Paths whose values are never recorded. Case is ignored.'),
  harmless: z.array(pathsOfKinds).default([]).describe('Fields whose text logs show, if it is one plain word.'),
  mask: z.array(pathsOfKinds).default([]).describe('Paths whose keys, numbers and harmless words logs hide too.'),
  unmask: z.array(pathsOfKinds).default([]).describe('Paths whose values logs show whole. It outranks mask.'),
  thresholds: z
    .strictObject({
      'conflict-burst': z.strictObject({ perObject: count(5), perKind: count(20), seconds: seconds(30) }).prefault({}),
      'write-loop': z.strictObject({ writes: count(13), restless: count(40), seconds: seconds(60) }).prefault({}),
      'field-fight': z.strictObject({ reversals: count(6), seconds: seconds(60) }).prefault({}),
    })
    .prefault({}),
  managers: z
    .strictObject({
      aliases: words('Each pattern makes all the managers that it matches one manager.'),
      interactive: words('Commands in which a person names what goes.'),
      listRewriting: words('Interactive commands that can replace a whole list by accident.'),
      declarative: words('Tools that prune what left their manifest.'),
      manual: words('Tools that people run by hand.'),
      creators: words('Commands that create an object from a manifest.'),
      wholesale: words('Commands that replace an object or template on purpose.'),
      standIns: words('Owners that stand in for an unknown writer.'),
      shared: words('Names that unrelated controllers have in common.'),
    })
    .prefault({}),
  users: z
    .strictObject({ kubernetes: words("Kubernetes' own components, whose writes no guess blocks.") })
    .prefault({}),
  markers: z
    .strictObject({
      moving: words('Annotations of an object that is being moved to another cluster.'),
      dryRun: words('Annotations of dry runs that a controller makes only to compute a diff.'),
    })
    .prefault({}),
  fields: z
    .strictObject({
      failures: words('Status fields that go when a failure ends.'),
      discriminators: words('Fields whose value picks the member of a union.'),
    })
    .prefault({}),
});

/** A policy as users write it. */
export type PolicyFile = z.input<typeof policySchema>;
/** A policy with its defaults filled in. */
export type PolicyData = z.output<typeof policySchema>;

export type Thresholds = PolicyData['thresholds'];

export function policyJsonSchema(): object {
  return { title: 'patchguard policy', ...z.toJSONSchema(policySchema, { io: 'input', target: 'draft-7' }) };
}
