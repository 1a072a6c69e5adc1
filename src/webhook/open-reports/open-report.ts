import type { Case } from '../../engine/cases/case.js';
import {
  extentText,
  kindLabel,
  outcomesText,
  userLabel,
  whatText,
  whoseText,
} from '../../engine/cases/case-phrases.js';
import { viewOf } from '../../engine/cases/case-view.js';
import type { JsonObject } from '../../engine/fields/json.js';
import { objectLabel } from '../../engine/findings/finding.js';
import { clip, printable } from '../../engine/text/phrases.js';

export const REPORTS_API_VERSION = 'openreports.io/v1alpha1';
const MAX_RESULTS = 100;
const SOURCE = 'patchguard';

function resultOf(found: Case, namespace: string): JsonObject {
  const view = viewOf(found);
  const text = (words: string): string => clip(printable(words), 1000);
  const isError = view.severity === 'error';
  return {
    source: SOURCE,
    policy: view.rule,
    rule: text(userLabel(view.user)),
    category: text(kindLabel(view)),
    result: isError ? 'fail' : 'warn',
    severity: isError ? 'high' : 'medium',
    message: text(
      `${userLabel(view.user)}: ${whatText(view, 400)}${whoseText(view)}. ${extentText(view)} ${outcomesText(view)} ${found.sample.hint}`,
    ),
    timestamp: { seconds: Math.floor(found.last / 1000), nanos: 0 },
    resources: found.few.objects.map(({ apiVersion, kind, name, uid }) => ({
      apiVersion,
      kind,
      name,
      uid,
      ...(namespace && { namespace }),
    })),
    // With no resultID, Policy Reporter would take each new count in the message for a new result, and notify again.
    properties: {
      resultID: `${view.id}-${view.severity}-${namespace}`,
      case: view.id,
      objects: `${view.openObjects}`,
      // Policy Reporter shows only the first of the resources.
      examples: text(found.few.objects.map(objectLabel).join(', ')),
      writes: `${view.writes}`,
    },
  };
}

/** The open cases of one namespace or, for '', of cluster-scoped objects. It holds paths and names, and no values. */
export function openReport(name: string, namespace: string, open: readonly Case[]): JsonObject {
  const fail = open.filter(({ severity }) => severity === 'error').length;
  return {
    apiVersion: REPORTS_API_VERSION,
    kind: namespace ? 'Report' : 'ClusterReport',
    metadata: { name, ...(namespace && { namespace }), labels: { 'app.kubernetes.io/managed-by': SOURCE } },
    source: SOURCE,
    configuration: { limits: { maxResults: MAX_RESULTS, statusFilter: ['fail', 'warn'] } },
    summary: { pass: 0, fail, warn: open.length - fail, error: 0, skip: 0 },
    results: open.slice(0, MAX_RESULTS).map((found) => resultOf(found, namespace)),
  };
}
