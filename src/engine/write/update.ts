import { field, type Json, type JsonObject, listField } from '../fields/json.js';

/** One write, whether it came from a webhook call, an audit log or two files. */
export interface Update {
  /** Undefined for an UPDATE. The others have one object, which is both `before` and `after`. */
  readonly operation?: 'deletion' | 'creation';
  readonly before: JsonObject;
  readonly after: JsonObject;
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  /** The group and plural that the request addressed; for `/scale`, those of the scaled kind. */
  readonly resource: string;
  readonly subresource: string;
  readonly namespace: string;
  readonly name: string;
  readonly user: string;
  readonly pod?: string;
  /** Empty unless the client named it in the request. */
  readonly fieldManager: string;
  readonly dryRun: boolean;
  /** The API server is known to have answered 409. */
  readonly conflicted?: boolean;
}

/**
 * How far the API server has got with the new object.
 * - `proposed`: it has yet to check the resourceVersion, reset the half that it ignores, and validate.
 * - `accepted`: it has done all that.
 * - `stored`: the object is a later stored version, from an audit log.
 */
export type Progress = 'proposed' | 'accepted' | 'stored';

/** The API server names the Pod to which a service account's token is bound. */
export function podIn(userInfo: Json | undefined): string | undefined {
  return listField(field(userInfo, 'extra'), 'authentication.kubernetes.io/pod-name').find(
    (name) => typeof name === 'string',
  );
}

/** The user of `check`, unless one is named. It stands for a controller. */
export const UNNAMED_USER = 'the writer';

/** Below zero where `a` is older. Zero where they are equal, or either is absent or no counter. */
export function compareVersions(a: string, b: string): number {
  if (a === b || !/^[1-9]\d*$/.test(a) || !/^[1-9]\d*$/.test(b)) return 0;
  return a.length - b.length || (a < b ? -1 : 1);
}
