import type { Finding } from '../../engine/findings/finding.js';
import { clip, printable } from '../../engine/text/phrases.js';

export const FINDING_LABELS = ['rule', 'severity', 'action', 'kind', 'writer', 'namespace'] as const;
type Labels = Record<(typeof FINDING_LABELS)[number], string>;

const OTHER = 'other';
/** Each step gives up one more label, and has room that the steps before it cannot use up. */
const STEPS = [
  { folded: {}, inAll: 1000, perWriter: 500 },
  { folded: { namespace: OTHER }, inAll: 1800, perWriter: 800 },
  { folded: { namespace: OTHER, kind: OTHER }, inAll: 2000, perWriter: 2000 },
];

/** What an alert may ask about. It has a second series, for its time. */
export function isAlarming({ rule, severity, action }: Finding): boolean {
  if (severity === 'error' || action !== 'logged') return true;
  return severity === 'warning' && (rule === 'write-loop' || rule === 'field-fight');
}

/** Chooses the labels of findings, so that their series stay bounded. */
export class FindingSeries {
  private readonly known = new Set<string>();
  private readonly byWriter = new Map<string, number>();
  private total = 0;

  labelsFor(finding: Finding): Labels {
    const { rule, severity, action, object, user } = finding;
    const label = (text: string): string => clip(printable(text), 200);
    const writer = label(user);
    const exact = { rule, severity, action, kind: label(object.kind), writer, namespace: label(object.namespace) };
    const cost = isAlarming(finding) ? 2 : 1;
    // Routine findings must leave room for the labels of those that matter.
    const share = severity === 'info' ? 0.5 : 1;
    const ofWriter = (this.byWriter.get(writer) ?? 0) + cost;
    for (const { folded, inAll, perWriter } of STEPS) {
      const labels = { ...exact, ...folded };
      const key = Object.values(labels).join('\n');
      if (this.known.has(key)) return labels;
      if (this.total + cost > share * inAll || ofWriter > share * perWriter) continue;
      this.known.add(key);
      this.byWriter.set(writer, ofWriter);
      this.total += cost;
      return labels;
    }
    return { ...exact, namespace: OTHER, kind: OTHER, writer: OTHER };
  }
}
