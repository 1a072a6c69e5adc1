import { LRUCache } from 'lru-cache';
import { isObject, type JsonObject, objectField, textField } from '../../engine/fields/json.js';
import { parseJson, stringifyExact } from '../../engine/fields/json-text.js';
import { counted } from '../../engine/text/phrases.js';
import { compareVersions, type Update } from '../../engine/write/update.js';
import { Write } from '../../engine/write/write.js';
import type { AuditEntry } from './audit-entry.js';
import { hidesAnotherWrite } from './audit-gaps.js';

/** The latest logged version of an object. Text takes a fraction of the memory of the parsed object. */
interface Known {
  readonly uid: string;
  readonly version: string;
  readonly text: string;
}

const REMEMBERED_BYTES = 48 * 2 ** 20;

/** Turns the entries of an audit log into updates, by pairing successive versions of each object. */
export class AuditPairs {
  private readonly known = new LRUCache<string, Known>({
    maxSize: REMEMBERED_BYTES,
    sizeCalculation: ({ text }) => text.length + 400,
  });
  private readonly kinds = new LRUCache<string, string>({ max: 2000 });
  private readonly skipped = { bodiless: 0, first: 0, gaps: 0, partial: 0 };
  private untracked = 0;

  next(entry: AuditEntry): Update | undefined {
    const key = JSON.stringify([entry.resource, entry.namespace, entry.name]);
    const known = this.known.get(key);
    const { response, code } = entry;
    const updates = entry.verb === 'update' || entry.verb === 'patch';
    if (code === 409 && updates && !entry.applyConflict) return this.conflict(entry, known);
    // A server error leaves open whether the write was stored.
    if (code >= 300 && code < 500) return undefined;
    const whole = (operation: Update['operation'], object: JsonObject): Update => ({
      ...this.update(entry, object, object),
      operation,
    });
    // The response to a DELETE is a Status, or the object as the deletion has left it.
    const deletion =
      entry.verb === 'delete' && !entry.subresource && code < 300 && known
        ? whole('deletion', objectIn(known))
        : undefined;
    if (!response) {
      if (entry.verb !== 'get') this.known.delete(key);
      if (updates && code < 300) this.skipped[entry.hasBodies ? 'partial' : 'bodiless']++;
      return deletion;
    }

    const uid = textField(response.metadata, 'uid');
    const version = textField(response.metadata, 'resourceVersion');
    const isSame = known?.uid === uid;
    if (isSame && compareVersions(version, known.version) <= 0) {
      // Requests are logged as they finish, which is not always the order in which they were stored.
      if (updates && version !== known.version) this.skipped.gaps++;
      return deletion;
    }
    this.known.set(key, { uid, version, text: stringifyExact(response) });
    this.kinds.set(entry.resource, textField(response, 'kind'));
    if (code === 201) return entry.subresource ? undefined : whole('creation', response);
    if (!updates) return deletion;
    if (isSame) return this.pair(entry, objectIn(known), response);
    this.skipped.first++;
    return undefined;
  }

  get lacksObjects(): boolean {
    return this.skipped.bodiless > 0 && this.known.size === 0;
  }

  /** What the log could not show, for the person who reads the result. */
  notes(): string[] {
    const { bodiless, first, gaps, partial } = this.skipped;
    const notes: [number, string][] = [
      [
        bodiless,
        'logged below the RequestResponse level, as Metadata is. With no objects in it, such a log shows conflicts, but no losses, loops or fights.',
      ],
      [first, 'not judged, for lack of an earlier version of the object in the log.'],
      [gaps, 'not judged, since another write may lie between the two logged versions.'],
      [partial, 'not judged, since the response is not the whole object, as with /scale.'],
      [
        this.untracked,
        'judged without managedFields, so most losses are warnings with no owner. Is omitManagedFields set in the audit policy?',
      ],
    ];
    return notes
      .filter(([count]) => count > 0)
      .map(([count, text]) => `${counted(count, 'update was', 'updates were')} ${text}`);
  }

  private pair(entry: AuditEntry, before: JsonObject, after: JsonObject): Update | undefined {
    const update = this.update(entry, before, after);
    const write = new Write(update, 'stored');
    if (hidesAnotherWrite(write, entry)) {
      this.skipped.gaps++;
      return undefined;
    }
    if (!write.stored.tracked) this.untracked++;
    return update;
  }

  /** The fields that differ are known only where the log has both the writer's whole copy and a newer version. */
  private conflict(entry: AuditEntry, known: Known | undefined): Update {
    const { request, basedOn } = entry;
    const isNewer = known !== undefined && compareVersions(known.version, basedOn) > 0;
    const before = isNewer ? objectIn(known) : { metadata: { uid: known?.uid ?? '' } };
    const copy = isNewer && isObject(request) && request.kind ? request : before;
    const after = { ...copy, metadata: { ...objectField(copy, 'metadata'), resourceVersion: basedOn } };
    return { ...this.update(entry, before, after), fieldManager: entry.manager, conflicted: true };
  }

  private update(entry: AuditEntry, before: JsonObject, after: JsonObject): Update {
    const kind = this.kinds.get(entry.resource) ?? entry.resource.slice(entry.group.length + 1);
    return { ...entry, before, after, kind, dryRun: false };
  }
}

function objectIn({ text }: Known): JsonObject {
  const object = parseJson(text);
  return isObject(object) ? object : {};
}
