// The narrowest entry that answers a case, and the Policy object that holds it.

import { hash } from 'node:crypto';
import type { JsonObject } from '../fields/json.js';
import { PathError, parsePath } from '../fields/path-parser.js';
import type { Filters } from '../findings/filters.js';
import { builtInPolicy } from '../policy/built-in.js';
import { POLICY_OBJECT } from '../policy/decisions.js';
import { anyGlob, escapeGlob, PathPatterns } from '../policy/patterns.js';
import type { Harm } from '../policy/vocabulary.js';
import { HARMS, isLossRule, isRemovalRule } from '../policy/vocabulary.js';
import { InputError } from '../text/input-error.js';
import { listed, printable } from '../text/phrases.js';
import type { Case } from './case.js';
import { patternsOf, type SeenPath } from './case-paths.js';

export type Verb = 'allow' | 'protect';

/** From --namespace and --name. */
type Scope = Pick<Filters, 'namespace' | 'name'>;

export interface CaseDecision {
  readonly verb: Verb;
  readonly found: Case;
  /** Undefined where the entry covers the whole rule. */
  readonly paths: readonly string[] | undefined;
  readonly scope: Scope;
  /** What a `protect` entry is against. */
  readonly against: readonly Harm[];
  /** The open paths of the case that it leaves open. */
  readonly leftOpen: readonly string[];
  /** The paths of a `protect` entry that an `allow` entry outranks. */
  readonly outranked: readonly string[];
}

function refuse(why: string): never {
  throw new InputError(printable(why));
}

function patternsIn(texts: readonly string[]): PathPatterns {
  try {
    return PathPatterns.of(texts);
  } catch (error) {
    if (error instanceof PathError) refuse(`--path: ${error.message}`);
    throw error;
  }
}

/** An `allow` covers what lies beneath its path, and a `protect` stops the loss of what lies above its own. */
function answers(verb: Verb, patterns: PathPatterns, { path, harms }: SeenPath): boolean {
  if (verb === 'allow') return patterns.covers(path);
  return (harms.has('overwrite') && patterns.covers(path)) || (harms.has('removal') && !patterns.along(path).exhausted);
}

function pathsFor(verb: Verb, { id, rule, paths }: Case, chosen: Choice): readonly string[] | undefined {
  const pressing = chosen.ofFinding ? paths.all.filter(({ text }) => chosen.ofFinding?.includes(text)) : paths.pressing;
  for (const text of chosen.paths) {
    const patterns = patternsIn([text]);
    if (!paths.all.some((seen) => answers(verb, patterns, seen)))
      refuse(
        `to ${verb} ${text} would answer nothing of case ${id}, which has ${listed(patternsOf(paths.all)) || 'no paths'}`,
      );
  }
  if (chosen.paths.length > 0) return chosen.paths;
  // For the other rules one entry has to cover a whole finding.
  if (rule === 'deletion' || (!isLossRule(rule) && !paths.isComplete)) return undefined;
  const usable = verb === 'allow' ? pressing : pressing.filter(({ harms }) => harms.size > 0);
  if (usable.length > 0) return patternsOf(usable, paths.pressing);
  if (pressing.length === 0) refuse(`case ${id} has no recorded path`);
  return refuse(
    `${listed(patternsOf(pressing))} cannot be protected: the value is empty, is replaced in status, or is beyond a webhook's reach`,
  );
}

export interface Choice extends Scope {
  /** From --path. */
  readonly paths: readonly string[];
  /** Where a finding was named in place of its case, its paths. */
  readonly ofFinding?: readonly string[];
}

export function decisionFor(verb: Verb, found: Case, chosen: Choice = { paths: [] }): CaseDecision {
  if (verb === 'protect' && !isLossRule(found.rule))
    refuse(`case ${found.id} is of ${found.rule}, which loses nothing to protect: fix the writer, or allow it`);
  if (verb === 'protect' && found.rule === 'recreate')
    refuse(
      `a CREATE is never blocked. Protect this user's case of deletion instead, which \`patchguard cases --all\` lists`,
    );
  const paths = pathsFor(verb, found, chosen);
  const patterns = paths && patternsIn(paths);
  const isAnswered = (seen: SeenPath): boolean => !patterns || answers(verb, patterns, seen);
  const answered = found.paths.all.filter(isAnswered);
  return {
    verb,
    found,
    paths,
    scope: { namespace: chosen.namespace?.trim(), name: chosen.name?.trim() },
    against:
      found.rule === 'deletion' ? ['deletion'] : HARMS.filter((harm) => answered.some(({ harms }) => harms.has(harm))),
    leftOpen: patternsOf(found.paths.open.filter((seen) => !isAnswered(seen))),
    outranked: verb === 'protect' ? patternsOf(answered.filter(({ state }) => state === 'allowed')) : [],
  };
}

export function entryOf({ verb, found: { user, group, kind, rule }, paths, scope, against }: CaseDecision): JsonObject {
  return {
    users: [escapeGlob(user)],
    groups: [escapeGlob(group)],
    kinds: [escapeGlob(kind)],
    ...(scope.namespace !== undefined && { namespaces: [scope.namespace] }),
    ...(scope.name !== undefined && { names: [scope.name] }),
    ...(verb === 'allow' && !isRemovalRule(rule) && { rules: [rule] }),
    ...(verb === 'protect' && against.some((harm) => harm !== 'removal') && { against: [...against] }),
    ...(paths && { paths: [...paths] }),
  };
}

/** What the built-in policy protects, and this answer would let go. */
export function builtInsAllowed({ verb, found, paths }: CaseDecision): string[] {
  if (verb !== 'allow' || !paths || !isRemovalRule(found.rule)) return [];
  const allowed = PathPatterns.of(paths);
  return (builtInPolicy.protect ?? [])
    .filter(({ groups = ['*'] }) => anyGlob(groups)(found.group))
    .flatMap((entry) => (entry.paths ?? []).filter((path) => allowed.covers(parsePath(path))));
}

interface Details {
  readonly namespace: string;
  readonly reason?: string;
  readonly expires?: string;
}

/** The name follows from the entry, so to answer again replaces this decision and no other. */
export function manifestOf(answer: CaseDecision, { namespace, reason, expires }: Details): JsonObject {
  const { verb, found } = answer;
  const entry = entryOf(answer);
  const words = `${found.user.replace(/^system:serviceaccount:/, '')} ${found.kind}`.toLowerCase().slice(0, 80);
  const digest = hash('sha256', JSON.stringify(entry)).slice(0, 8);
  const name = [verb, ...(words.match(/[a-z0-9]+/g) ?? []), digest, ...(expires ? ['temporary'] : [])].join('-');
  const spec = { reason: reason ?? `answers case ${found.id}`, ...(expires && { expires }), [verb]: [entry] };
  return { ...POLICY_OBJECT, metadata: { name, namespace }, spec };
}
