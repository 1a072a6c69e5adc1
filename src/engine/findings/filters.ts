import { anyGlob, type Matcher } from '../policy/patterns.js';
import type { Finding } from './finding.js';

/** Each is a pattern as in a policy, so `prod-*` works. */
export interface Filters {
  readonly id?: string;
  readonly namespace?: string;
  readonly kind?: string;
  readonly name?: string;
  readonly user?: string;
  readonly rule?: string;
  /** In milliseconds since 1970. */
  readonly since?: number;
}

type Filtered = Pick<Finding, 'id' | 'time' | 'user' | 'object'> & {
  readonly rule: string;
  readonly otherIds?: readonly string[];
};

export const fits = (pattern: string | undefined, ignoreCase = false): Matcher =>
  pattern === undefined ? () => true : anyGlob([pattern.trim()], ignoreCase);

export function matcherFor(filters: Filters): (finding: Filtered) => boolean {
  const [id, namespace, name] = [fits(filters.id), fits(filters.namespace), fits(filters.name)];
  const [kind, user, rule] = [fits(filters.kind, true), fits(filters.user), fits(filters.rule)];
  return (finding) =>
    (id(finding.id) || (finding.otherIds ?? []).some(id)) &&
    namespace(finding.object.namespace) &&
    kind(finding.object.kind) &&
    name(finding.object.name) &&
    user(finding.user) &&
    rule(finding.rule) &&
    Date.parse(finding.time) >= (filters.since ?? 0);
}
