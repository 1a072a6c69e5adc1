import { anyGlob, type Matcher } from '../policy/patterns.js';
import { blamed, caseIdOf } from './case-id.js';
import type { StoredFinding } from './finding.js';

/** Each is a pattern as in a policy, so `prod-*` works. */
export interface Filters {
  readonly id?: string;
  readonly case?: string;
  readonly namespace?: string;
  readonly kind?: string;
  readonly name?: string;
  readonly user?: string;
  readonly rule?: string;
  /** In milliseconds since 1970. */
  readonly since?: number;
}

export const fits = (pattern: string | undefined, ignoreCase = false): Matcher =>
  pattern === undefined ? () => true : anyGlob([pattern.trim()], ignoreCase);

export function matcherFor(filters: Filters): (finding: StoredFinding) => boolean {
  const id = fits(filters.id);
  const namespace = fits(filters.namespace);
  const kind = fits(filters.kind, true);
  const name = fits(filters.name);
  const user = fits(filters.user);
  const rule = fits(filters.rule);
  return (finding) =>
    (id(finding.id) || (finding.otherIds ?? []).some(id)) &&
    (filters.case === undefined || filters.case.trim() === caseIdOf(blamed(finding))) &&
    namespace(finding.object.namespace) &&
    kind(finding.object.kind) &&
    name(finding.object.name) &&
    user(finding.user) &&
    rule(finding.rule) &&
    (filters.since === undefined || Date.parse(finding.time) >= filters.since);
}
