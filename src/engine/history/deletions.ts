import { LRUCache } from 'lru-cache';
import { hash } from '../fields/hash.js';
import { isObject, type JsonObject, listField, objectField, without } from '../fields/json.js';
import { parseJson, stringifyExact } from '../fields/json-text.js';
import { ALLOW_DELETION, ALLOW_REMOVAL, LAST_APPLIED } from '../policy/vocabulary.js';
import { compareVersions } from '../write/update.js';
import type { Write } from '../write/write.js';
import { Recent } from './recent.js';

interface Deleted {
  readonly user: string;
  /** Text takes a fraction of the memory of the parsed object. */
  readonly text: string;
  /** Undefined while it waits on finalizers: until then, a CREATE of its name gets a 409. */
  goneAt?: number;
}

const A_MINUTE = 60;
const CACHE_LAG_SECONDS = 10;
const MAX_CHARACTERS = 16 * 2 ** 20;

const nameOf = ({ update: { resource, namespace, name } }: Write): string => `${resource}/${namespace}/${name}`;
const hasFinalizers = ({ metadata }: JsonObject): boolean => listField(metadata, 'finalizers').length > 0;

/** Of a Secret's data, only the keys. What was declared of the old object is not for its successor. */
function worthKeeping({ update: { before }, shape }: Write): JsonObject {
  const metadata = objectField(before, 'metadata');
  const annotations = without(objectField(metadata, 'annotations'), [LAST_APPLIED, ALLOW_DELETION, ALLOW_REMOVAL]);
  const keys = shape.isSecret(['data']) && Object.keys(objectField(before, 'data')).map((key) => [key, 'hidden']);
  return { ...before, metadata: { ...metadata, annotations }, ...(keys && { data: Object.fromEntries(keys) }) };
}

/** What ties a DELETE to the write before it, and to the CREATE after it. */
export class Deletions {
  private readonly denials = new Recent<true>(10_000);
  private readonly teardowns = new Recent<{ version: string }>(10_000);
  private readonly deleted = new LRUCache<string, Deleted>({
    maxSize: MAX_CHARACTERS,
    sizeCalculation: ({ text }) => text.length + 200,
  });

  noteDenial({ identity, update }: Write, now: number): void {
    this.denials.touch(hash(identity, update.user), now, A_MINUTE, () => true);
  }

  wasJustDenied({ identity, update }: Write, now: number): boolean {
    return this.denials.get(hash(identity, update.user), now) !== undefined;
  }

  noteTeardown({ identity, update, stored }: Write, now: number): void {
    this.teardowns.touch(hash(identity, update.user), now, CACHE_LAG_SECONDS, () => ({
      version: stored.resourceVersion,
    }));
  }

  predatesTeardown({ identity, update, stored }: Write, now: number): boolean {
    const begun = this.teardowns.get(hash(identity, update.user), now);
    return begun !== undefined && compareVersions(stored.resourceVersion, begun.version) <= 0;
  }

  noteDeletion(write: Write, now: number): void {
    const { user, before } = write.update;
    const text = stringifyExact(worthKeeping(write));
    this.deleted.set(nameOf(write), { user, text, goneAt: hasFinalizers(before) ? undefined : now });
  }

  noteUpdate(write: Write, now: number): void {
    const deleted = write.terminating && !hasFinalizers(write.update.after) && this.deleted.get(nameOf(write));
    if (deleted) deleted.goneAt = now;
  }

  /** The object of this name that the same user has just deleted. Its paths mean the same only in one API version. */
  predecessorOf(write: Write, now: number): JsonObject | undefined {
    const deleted = this.deleted.get(nameOf(write));
    if (deleted?.goneAt === undefined) return undefined;
    if (!write.update.dryRun) this.deleted.delete(nameOf(write));
    const isRemade = deleted.user === write.update.user && now - deleted.goneAt <= A_MINUTE * 1000;
    const object = isRemade ? parseJson(deleted.text) : undefined;
    return isObject(object) && object.apiVersion === write.update.after.apiVersion ? object : undefined;
  }
}
