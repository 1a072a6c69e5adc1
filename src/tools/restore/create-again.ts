import jsonPatch from 'fast-json-patch';
import { field, isObject, type Json, type JsonObject, listField, textField } from '../../engine/fields/json.js';
import type { ObjectReference } from '../../engine/findings/finding.js';
import { lostValuesIn } from '../../engine/findings/finding.js';
import { cached } from '../../engine/text/collections.js';
import { listed } from '../../engine/text/phrases.js';
import type { Task } from './choose.js';
import { isAmong, type Named, nameKey, ownersOf } from './choose-deleted.js';
import { pathsOf } from './restorable.js';
import { RestoreRefused, stillLost } from './restore-plan.js';
import { handBack, type Result } from './restorer.js';
import type { Targets } from './targets.js';

export const isEnding = ({ metadata }: JsonObject): boolean => field(metadata, 'deletionTimestamp') !== undefined;

/** A review gives a Namespace its own name as its namespace. */
const namedBy = (object: ObjectReference): ObjectReference =>
  object.apiVersion === 'v1' && object.kind === 'Namespace' ? { ...object, namespace: '' } : object;

/** A Job's selector holds its own uid. The API server fills in the new one. */
function withoutUid(value: Json, uid: string): Json {
  if (!isObject(value)) return value;
  const kept = Object.entries(value).filter(([, inner]) => inner !== uid);
  return Object.fromEntries(kept.map(([key, inner]) => [key, withoutUid(inner, uid)]));
}

/** With a dead uid in its ownerReferences, the garbage collector would take the object again. */
function withNewUids(task: Task, owners: ReadonlyMap<string, string>): Task {
  const { finding, values } = task;
  const lost = lostValuesIn(finding.exact ?? finding);
  const renewed = <Part>(part: Part): Part =>
    JSON.parse([...owners].reduce((text, [old, now]) => text.replaceAll(old, now), JSON.stringify(part))) as Part;
  return {
    ...task,
    finding: { ...finding, exact: { ...lost, ownership: renewed(lost.ownership ?? []) } },
    values: values.map((each) => ({
      ...each,
      value: each.path[1] === 'ownerReferences' ? renewed(each.value) : withoutUid(each.value, finding.object.uid),
    })),
  };
}

function bodyOf({ finding: { object }, values }: Task): JsonObject {
  const { apiVersion, kind, name } = object;
  const parts = values.map(({ path, value }) => ({
    op: 'add' as const,
    path: path.map((key) => `/${jsonPatch.escapePathComponent(String(key))}`).join(''),
    value,
  }));
  return jsonPatch.applyPatch({ apiVersion, kind, metadata: { name } }, parts).newDocument;
}

/** Brings deleted objects back, in the order of `ownersFirst`. */
export class Creator {
  private readonly targets: Targets;
  /** What a plan would have created by now. */
  private readonly planned = new Set<string>();
  /** Of namespaces and owners, which are asked for only once their turn is over. */
  private readonly uids = new Map<string, Promise<string>>();

  constructor(targets: Targets) {
    this.targets = targets;
  }

  async createAgain(recorded: Task): Promise<Result> {
    const object = namedBy(recorded.finding.object);
    if (recorded.lacks.length > 0) throw new RestoreRefused(recorded.lacks.join('; '));
    const home = { apiVersion: 'v1', kind: 'Namespace', namespace: '', name: object.namespace };
    const hasNoHomeYet = this.planned.has(nameKey(home));
    // Not everyone may read a namespace. Without that right, the API server has the last word.
    const hasHome = hasNoHomeYet || !object.namespace || (await this.uidOf(home).catch(() => 'unknown'));
    if (!hasHome) throw new RestoreRefused('its namespace is gone or being deleted: create it, and run this again');
    const task = withNewUids(recorded, await this.newUids(recorded));
    const client = hasNoHomeYet ? undefined : await this.targets.writer(object, 'DELETE');
    const live = await client?.find();
    if (live && isEnding(live)) {
      const holds = listed(listField(live.metadata, 'finalizers').map(String)) || 'its grace period';
      throw new RestoreRefused(`it is still being deleted, and waits for ${holds}: run this again once it is gone`);
    }
    const differing = live && textField(live.metadata, 'uid') !== object.uid ? stillLost(live, task.values) : [];
    if (differing.length > 0)
      throw new RestoreRefused(`a newer object has its name, and differs in ${pathsOf(differing)}`);
    if (!live && this.targets.isPlan) this.planned.add(nameKey(object));
    else if (!live) await client?.create(bodyOf(task));
    const obstacles = client && !this.targets.isPlan ? await handBack(client, task) : [];
    return { placed: live ? [] : task.values, obstacles, isCreated: !live };
  }

  /** Empty where it is gone. */
  private uidOf(named: Named): Promise<string> {
    return cached(this.uids, nameKey(named), async () => {
      const live = await (await this.targets.reader(named)).find();
      return live && !isEnding(live) ? textField(live.metadata, 'uid') : '';
    });
  }

  /** By its old uid, the uid that each owner has now. */
  private async newUids(task: Task): Promise<Map<string, string>> {
    const uids = new Map<string, string>();
    for (const owner of ownersOf(task)) {
      if (isAmong(this.planned, owner)) continue;
      const uid = await this.uidOf(owner);
      if (!uid) throw new RestoreRefused(`its owner ${owner.kind} ${owner.name} is gone: restore that first`);
      uids.set(owner.uid, uid);
    }
    return uids;
  }
}
