import { hash } from 'node:crypto';
import { hashValue, hash as quickHash } from '../fields/hash.js';
import { type PatchOperation, putBack, restorationsOf } from '../fields/json-patch.js';
import { stringifyExact } from '../fields/json-text.js';
import { Ownership } from '../fields/ownership.js';
import { formatPath, type Path } from '../fields/path.js';
import { reassign } from '../fields/reassign.js';
import { isOutOfReach, type Loss } from '../loss/losses.js';
import type { Observation } from '../rules/rule.js';
import type { Scene } from '../rules/scene.js';
import { apiVersionOf } from '../shape/shape.js';
import { clip, printable, unique } from '../text/phrases.js';
import type { Write } from '../write/write.js';
import { FINDING_SCHEMA, type Finding } from './finding.js';

// Together these keep a line under 256 KiB, where log stores begin to refuse lines.
const MAX_PATHS = 500;
const PATH_BYTES = 48 * 1024;
const VALUE_BYTES = 160 * 1024;
const OWNERSHIP_BYTES = 32 * 1024;
const ONE_PATH_BYTES = 2048;
const NAME_BYTES = 256;
const MAX_OWNERS = 20;

type Lost = Pick<Finding, 'restore' | 'replacedBy' | 'ownership' | 'withheld'> & { readonly paths: readonly Path[] };

/** The longest part of a path that fits, so that it still parses. */
function pathText(path: Path): string {
  const text = formatPath(path);
  if (Buffer.byteLength(text) <= ONE_PATH_BYTES) return text;
  return path.length > 1 ? pathText(path.slice(0, -1)) : formatPath([clip(String(path[0]), NAME_BYTES)]);
}

const bytesOf = (value: unknown): number => Buffer.byteLength(stringifyExact(value));

/** Values for as many losses as may be shown and fit. Their paths come first, in the order of the patch. */
function lostValues(scene: Scene, losses: readonly Loss[]): Lost {
  const { redaction, write } = scene;
  const kept: Loss[] = [];
  const left: Path[] = [];
  let withheld: Finding['withheld'];
  let [pathRoom, valueRoom] = [PATH_BYTES, VALUE_BYTES];
  for (const loss of losses.slice(0, MAX_PATHS)) {
    const pathSize = bytesOf(formatPath(loss.path));
    const size =
      2 * pathSize + bytesOf(loss.value) + (loss.left === undefined ? 0 : pathSize + bytesOf(loss.left)) + 64;
    const fits = pathSize <= Math.min(pathRoom, ONE_PATH_BYTES) && size <= valueRoom;
    if (isOutOfReach(loss)) {
      left.push(loss.path);
      withheld ??= loss.sign;
    } else if (fits && !redaction.hides(loss.path, loss.value)) {
      kept.push(loss);
      pathRoom -= pathSize;
      valueRoom -= size;
    } else {
      left.push(loss.path);
      withheld ??= fits || redaction.hidesAll ? 'redacted' : 'too-large';
    }
  }
  const values = putBack(write.update.after, restorationsOf(kept));
  const placed = values.filter(({ operations }) => operations.length > 0);
  const unplaced = values.filter(({ operations }) => operations.length === 0);
  const restore: PatchOperation[] = placed.flatMap(({ operations }) => operations);
  const paths = [...[...placed, ...unplaced].map(({ source }) => source.path), ...left];
  if (restore.length === 0) return { paths, withheld };
  const claims = reassign(
    Ownership.of([]),
    write.formerOwners.byPath,
    placed.map(({ source }) => source.path),
  );
  const fits = claims.length > 0 && bytesOf(claims) <= OWNERSHIP_BYTES;
  const replaced = kept.flatMap(({ path, left }) =>
    left === undefined || redaction.hides(path, left) ? [] : [[formatPath(path), left] as const],
  );
  const replacedBy = replaced.length > 0 ? Object.fromEntries(replaced) : undefined;
  return { paths, withheld, restore, replacedBy, ownership: fits ? claims : undefined };
}

function pathTexts(scene: Scene, paths: readonly Path[]): { texts: string[]; covered: number } {
  const { redaction } = scene;
  const texts: string[] = [];
  let room = PATH_BYTES;
  for (const path of paths.slice(0, MAX_PATHS)) {
    const text = pathText(redaction.visiblePart(path));
    room -= bytesOf(text);
    if (room < 0) break;
    texts.push(text);
  }
  return { texts: unique(texts), covered: texts.length };
}

export type Outcome = Pick<Finding, 'rule' | 'mode' | 'action' | 'wouldDeny'>;

/** Turns what a rule saw into the record that is kept. */
export function toFinding(
  scene: Scene,
  seen: Observation,
  { rule, mode, action, wouldDeny }: Outcome,
  now: number,
): Finding {
  const { update, stored, uid, identity, progress, writer } = scene.write;
  const { paths, restore, replacedBy, ownership, withheld }: Lost = seen.losses ? lostValues(scene, seen.losses) : seen;
  const { texts, covered } = pathTexts(scene, paths);
  const time = new Date(now).toISOString();
  // A log that hides the stored version has only the time to tell one conflict from the next.
  const met = stored.resourceVersion || (update.conflicted ? time : '');
  const identifying = [
    rule,
    seen.severity,
    identity,
    met,
    update.subresource,
    update.user,
    texts.toSorted(),
    ...(seen.standsApart ? [seen.reason] : []),
  ];
  const name = (text: string): string => clip(text, 2 * NAME_BYTES);
  return {
    schema: FINDING_SCHEMA,
    id: hash('sha256', JSON.stringify(identifying)).slice(0, 16),
    time,
    rule,
    severity: seen.severity,
    reason: seen.reason,
    ...(seen.doubt && { doubt: seen.doubt }),
    mode,
    action,
    wouldDeny,
    stage: progress === 'proposed' ? 'mutate' : 'validate',
    user: name(update.user),
    manager: name(writer.manager),
    subresource: name(update.subresource),
    object: {
      apiVersion: name(apiVersionOf(update)),
      kind: name(update.kind),
      namespace: name(update.namespace),
      name: name(update.name),
      uid: name(uid),
      resourceVersion: name(stored.resourceVersion),
    },
    paths: texts,
    ...(covered < seen.paths.length && { omittedPaths: seen.paths.length - covered }),
    owners: seen.owners.slice(0, MAX_OWNERS).map((owner) => clip(owner, NAME_BYTES)),
    message: clip(printable(seen.message), 1200),
    hint: seen.hint,
    ...(seen.span && { count: seen.span.count, seconds: seen.span.seconds }),
    ...(restore && { restore }),
    ...(replacedBy && { replacedBy }),
    ...(ownership && { ownership }),
    ...(withheld && { withheld }),
  };
}

const CHANGES_AN_ATTEMPT = 64;

/**
 * What a write does, whichever stored version it meets. When the API server tries a patch again this stays the same.
 * When a value is put back and lost anew, its owner's time has moved.
 */
export function attemptOf({ identity, update, timing, changes, stored }: Write): number | undefined {
  if (timing !== 'current' || changes.length === 0) return undefined;
  const effects = changes.slice(0, CHANGES_AN_ATTEMPT).map(({ path, before, after }) => {
    const times = after === undefined ? stored.ownership.at(path).entries.map(({ time }) => time) : [];
    return [formatPath(path), hashValue(after ?? before), ...times].join();
  });
  return quickHash(identity, update.user, update.subresource, ...effects);
}
