import { stringify } from 'yaml';
import { formatPath, isItem, type Step } from '../fields/path.js';
import { parsePathList } from '../fields/path-parser.js';
import type { StoredFinding } from '../input/findings-file.js';
import { escapeGlob } from '../policy/patterns.js';
import { isLossRule } from '../policy/vocabulary.js';
import { counted, printable } from '../text/phrases.js';
import { splitApiVersion } from '../write/update.js';

interface Suggestion {
  readonly selector: Record<'users' | 'groups' | 'kinds' | 'namespaces', [string]>;
  readonly names: Set<string>;
  readonly paths: Set<string>;
  readonly reasons: Set<string>;
  errors: number;
  incomplete: boolean;
}

/** Past this, the loss is a habit of the controller and not of some objects, whose names would soon be stale. */
const MAX_NAMES = 10;

function literalStep(step: Step): Step {
  return isItem(step) ? { names: step.names, values: step.values.map(escapeGlob) } : escapeGlob(step);
}

/** The narrowest `allow` entries that clear the errors: one user, kind and namespace each, and exact paths. */
export class PolicySuggestions {
  private readonly entries = new Map<string, Suggestion>();

  add({ rule, severity, reason, user, object, paths, omittedPaths }: StoredFinding): void {
    if (severity !== 'error' || !isLossRule(rule)) return;
    const only = (text: string): [string] => [escapeGlob(text)];
    const { group } = splitApiVersion(object.apiVersion);
    const selector = {
      users: only(user),
      groups: only(group),
      kinds: only(object.kind),
      namespaces: only(object.namespace),
    };
    const key = JSON.stringify(selector);
    const entry = this.entries.get(key) ?? {
      selector,
      names: new Set(),
      paths: new Set(),
      reasons: new Set(),
      errors: 0,
      incomplete: false,
    };
    this.entries.set(key, entry);
    entry.errors++;
    entry.incomplete ||= Boolean(omittedPaths);
    entry.reasons.add(reason);
    if (entry.names.size <= MAX_NAMES) entry.names.add(escapeGlob(object.name));
    for (const path of paths.flatMap(parsePathList)) entry.paths.add(formatPath(path.map(literalStep)));
  }

  toYaml(): string {
    const entries = [...this.entries.values()]
      .filter(({ paths }) => paths.size > 0)
      .sort((a, b) => b.errors - a.errors);
    const allow = entries.map(({ selector, names, paths, reasons, errors, incomplete }) => ({
      ...selector,
      ...(names.size <= MAX_NAMES && { names: [...names].sort() }),
      paths: [...paths].sort(),
      reason: `to review: ${counted(errors, 'error')} (${[...reasons].join(', ')})${incomplete ? ', with more paths than were recorded' : ''}`,
    }));
    const head =
      '# Each entry lets these losses through in silence. Keep those that are meant, and fix the other controllers.';
    // JSON's quoting leaves C1 controls and direction marks as they are.
    const yaml = stringify(
      { allow },
      { lineWidth: 0, defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN', doubleQuotedAsJSON: true },
    );
    return [head, ...yaml.trimEnd().split('\n').map(printable)].join('\n');
  }
}
