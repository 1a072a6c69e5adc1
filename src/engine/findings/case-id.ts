import { hash } from 'node:crypto';
import { splitApiVersion } from '../shape/api-version.js';
import type { StoredFinding } from './finding.js';

/** A `written-back` finding names the owner as its user, but counts against the one who lost the value. */
export function blamed(finding: StoredFinding): StoredFinding {
  return finding.rule === 'written-back'
    ? { ...finding, user: finding.owners[0] ?? '', manager: '', pod: undefined }
    : finding;
}

export function caseIdentity({ user, object, rule }: StoredFinding): string[] {
  return [user, splitApiVersion(object.apiVersion).group, object.kind, rule];
}

export function caseIdOf(finding: StoredFinding): string {
  return hash('sha256', JSON.stringify(caseIdentity(finding))).slice(0, 10);
}
