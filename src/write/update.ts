import type { JsonObject } from '../fields/json.js';

export interface Versions {
  readonly before: JsonObject;
  readonly after: JsonObject;
}

/** One UPDATE, whether it came from a webhook call, an audit log or two files. */
export interface Update extends Versions {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  /** The group and plural that the request addressed; for `/scale`, those of the scaled kind. */
  readonly resource: string;
  readonly subresource: string;
  readonly namespace: string;
  readonly name: string;
  readonly user: string;
  /** Empty unless the client named it in the request. */
  readonly fieldManager: string;
  readonly dryRun: boolean;
  /** The API server is known to have answered 409. */
  readonly conflicted?: boolean;
  /** Reads the two objects again without rounding large integers. */
  readonly reread?: () => Versions;
}

/**
 * Where the write is seen from.
 * - `mutate`: before the API server checks the resourceVersion and resets the ignored half; `validate` follows.
 * - `validate`: after that, when nothing can be patched any more.
 * - `sole`: as `mutate`, but no other look follows: two manifests, or a review whose hook is unknown.
 * - `stored`: two successive stored versions, from an audit log.
 */
export type Vantage = 'mutate' | 'validate' | 'sole' | 'stored';

export function splitApiVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.indexOf('/');
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

/** Below zero where `a` is older. Zero where they are equal, or either is absent or no counter. */
export function compareVersions(a: string, b: string): number {
  if (a === b || !/^[1-9]\d*$/.test(a) || !/^[1-9]\d*$/.test(b)) return 0;
  return a.length - b.length || (a < b ? -1 : 1);
}
