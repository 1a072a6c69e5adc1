import type { Keying } from '../fields/diff.js';
import { type Container, isContainer } from '../fields/json.js';
import type { KeyNames } from '../fields/keyed-list.js';
import type { Ownership } from '../fields/ownership.js';
import type { Path } from '../fields/path.js';
import { isConditionList } from './conditions.js';

const METADATA_KEYS = new Map<unknown, KeyNames>([
  ['finalizers', []],
  ['ownerReferences', ['uid']],
]);
const BY_TYPE: KeyNames = ['type'];
const ENTRY_MAP_NAME = /(labels|annotations|selector|tags)$/i;

/** What one object looks like: which of its lists are keyed, and which of its maps hold entries. */
export class Shape implements Keying {
  private readonly group: string;
  private readonly versions: readonly { readonly ownership: Ownership }[];

  /** `versions` are those of the object whose managedFields may be read, the stored one first. */
  constructor(group: string, versions: readonly { readonly ownership: Ownership }[]) {
    this.group = group;
    this.versions = versions;
  }

  /** The kind is validated in Go, by rules that no schema publishes. */
  get isBuiltIn(): boolean {
    return !this.group.includes('.') || this.group.endsWith('.k8s.io');
  }

  keysOf(list: Path): KeyNames | undefined {
    if (isConditionList(list)) return BY_TYPE;
    let names = list.length === 2 && list[0] === 'metadata' ? METADATA_KEYS.get(list[1]) : undefined;
    for (const { ownership } of this.versions) names ??= ownership.at(list).keyNames;
    return names;
  }

  /** The map's keys are data, as a ConfigMap's or labels are, where a struct's are fields. */
  holdsEntries(path: Path, map: Container): boolean {
    const name = path.at(-1);
    if (Array.isArray(map) || typeof name !== 'string' || name === 'spec' || name === 'status') return false;
    if (path.length > 1 && !ENTRY_MAP_NAME.test(name)) return false;
    for (const key in map) if (isContainer(map[key])) return false;
    return true;
  }
}
