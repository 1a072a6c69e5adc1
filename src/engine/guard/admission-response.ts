import { stringifyExact } from '../fields/json-text.js';
import type { Finding } from '../findings/finding.js';
import { listed, printable } from '../text/phrases.js';
import { REVIEW_VERSION } from '../write/admission-review.js';
import { NOTHING_TO_SAY, type Verdict } from './verdict.js';

/** For the API server's own audit log, which puts the webhook's name in front of each key. */
function auditAnnotations(findings: readonly Finding[]): Record<string, string> {
  const annotations: Record<string, string> = {};
  for (const { rule, id, severity, reason, action, paths, omittedPaths = 0 } of findings) {
    const named = printable(listed(paths, 400, paths.length + omittedPaths));
    const text = `id=${id} severity=${severity} reason=${reason} action=${action} paths=${named}`;
    annotations[rule] = annotations[rule] ? `${annotations[rule]}; ${text}` : text;
  }
  return annotations;
}

/** The AdmissionReview that answers request `uid`, as JSON text. */
export function answer(uid: string, verdict: Verdict, dryRun: boolean): string {
  if (verdict === NOTHING_TO_SAY) {
    return `{"apiVersion":"${REVIEW_VERSION}","kind":"AdmissionReview","response":{"uid":${JSON.stringify(uid)},"allowed":true}}`;
  }
  const { denial, patch, warnings, findings } = verdict;
  return JSON.stringify({
    apiVersion: REVIEW_VERSION,
    kind: 'AdmissionReview',
    response: {
      uid,
      allowed: denial === undefined,
      status: denial && { status: 'Failure', code: 403, reason: 'Forbidden', message: denial },
      patchType: patch && 'JSONPatch',
      patch: patch && Buffer.from(stringifyExact(patch)).toString('base64'),
      warnings: warnings.length > 0 ? warnings : undefined,
      auditAnnotations: findings.length > 0 && !dryRun ? auditAnnotations(findings) : undefined,
    },
  });
}
