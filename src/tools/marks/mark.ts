// The marks that earlier releases left in managedFields, and the decisions that take their place.
import { hash } from 'node:crypto';
import { literal } from '../../engine/cases/case-paths.js';
import { type Json, type JsonObject, objectField, textField } from '../../engine/fields/json.js';
import { formatPath } from '../../engine/fields/path.js';
import { parsePathList } from '../../engine/fields/path-parser.js';
import { DECISION_LIMITS, POLICY_OBJECT } from '../../engine/policy/decisions.js';
import { Masking } from '../../engine/policy/masking.js';
import { escapeGlob } from '../../engine/policy/patterns.js';
import { Policy } from '../../engine/policy/policy.js';
import { apiVersionOf } from '../../engine/shape/api-version.js';
import { groupBy, unique } from '../../engine/text/collections.js';
import { updateBetween } from '../../engine/write/from-objects.js';
import type { Resource } from '../../io/kube/discovery.js';

/** One user lost these paths, and a repair or a restore put them back. */
export interface Mark {
  /** Its key in the entry. */
  readonly key: string;
  readonly user: string;
  /** As a policy takes them, with `*` for a key that may be a credential. */
  readonly paths: readonly string[];
}

export interface MarkedObject {
  readonly resource: Resource;
  readonly namespace: string;
  readonly name: string;
  /** The version that the entry names. */
  readonly apiVersion: string;
  /** Those that pass the filters. An entry that cannot be read has none. */
  readonly marks: readonly Mark[];
}

export const MARKS_FIELD = 'f:patchguard.io/kept';
const BUILT_IN = new Policy();

export function marksIn(entry: Json, resource: Resource): Mark[] {
  const blank = { apiVersion: apiVersionOf(resource), kind: resource.kind };
  const masking = new Masking(BUILT_IN, updateBetween(blank, {}, {}), 'log');
  const marks = objectField(objectField(entry, 'fieldsV1'), MARKS_FIELD);
  return Object.keys(marks).flatMap((key) => {
    const paths = Object.keys(objectField(marks, key)).flatMap((path) => parsePathList(path.slice(2)));
    try {
      const user = textField(JSON.parse(key.slice(2)) as Json, 'user');
      return { key, user, paths: unique(paths.map((path) => formatPath(masking.path(path).map(literal)))) };
    } catch {
      return []; // clients may write anything into managedFields
    }
  });
}

/** Of at most 253 characters each, so that an entry always fits in a decision. */
const NAMES_AN_ENTRY = 100;

function entriesFor(objects: readonly MarkedObject[]): JsonObject[] {
  const marked = objects.flatMap(({ resource, namespace, name, marks }) =>
    marks
      .filter(({ user, paths }) => user !== '' && paths.length > 0)
      .map(({ user, paths }) => ({
        name: escapeGlob(name),
        entry: {
          users: [escapeGlob(user)],
          groups: [resource.group],
          kinds: [resource.kind],
          ...(namespace && { namespaces: [namespace] }),
          paths: paths.toSorted(),
        },
      })),
  );
  return [...groupBy(marked, ({ entry }) => JSON.stringify(entry)).values()].flatMap((alike) =>
    alike.flatMap(({ entry }, at) =>
      at % NAMES_AN_ENTRY === 0
        ? { ...entry, names: alike.slice(at, at + NAMES_AN_ENTRY).map(({ name }) => name) }
        : [],
    ),
  );
}

/** Policy objects that bind the same users on the same objects. A name follows from the content, so a rerun adds none. */
export function decisionsFor(objects: readonly MarkedObject[], namespace: string): JsonObject[] {
  const batches: JsonObject[][] = [];
  let room = 0;
  for (const entry of entriesFor(objects)) {
    const bytes = Buffer.byteLength(JSON.stringify(entry)) + 1;
    if (bytes > room) {
      batches.push([]);
      room = (DECISION_LIMITS.kibEach - 1) * 1024;
    }
    batches.at(-1)?.push(entry);
    room -= bytes;
  }
  return batches.map((protect) => ({
    ...POLICY_OBJECT,
    metadata: { name: `marks-${hash('sha256', JSON.stringify(protect)).slice(0, 10)}`, namespace },
    spec: { reason: 'it was lost before, and was put back', protect },
  }));
}
