import { escapeGlob } from '../policy/patterns.js';

/** Past this, a loss is a habit of the controller and not of some names, whose list would soon be stale. */
const MAX_ALIKE = 10;

interface Family {
  /** What all members start with. */
  prefix: string;
  /** Undefined once there are too many to list. */
  members: Set<string> | undefined;
}

function sharedStart(a: string, b: string): string {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return a.slice(0, length);
}

/** Names, as few patterns: many that start with one word become `tenant-*`, and the others stay exact. */
export class NameSet {
  private families: Map<string, Family> | undefined = new Map();
  private readonly limit: number;

  /** Past `limit` patterns it stands for all names. */
  constructor(limit: number) {
    this.limit = limit;
  }

  add(name: string): void {
    this.join({ prefix: name, members: new Set([name]) });
  }

  absorb(other: NameSet): void {
    if (!other.families) this.families = undefined;
    for (const family of other.families?.values() ?? []) this.join(family);
  }

  patterns(): string[] | undefined {
    const patterns = [...(this.families?.values() ?? [])].flatMap(({ prefix, members }) =>
      members ? [...members].map(escapeGlob) : [`${escapeGlob(prefix.replace(/\d+$|(?<=[-.])[^-.]+$/, ''))}*`],
    );
    return this.families && patterns.length <= this.limit ? patterns.sort() : undefined;
  }

  private join({ prefix, members }: Family): void {
    if (!this.families) return;
    const word = /^.?[^\d.-]*[.-]?/su.exec(prefix)?.[0] ?? '';
    const family = this.families.get(word) ?? { prefix, members: new Set<string>() };
    family.prefix = sharedStart(family.prefix, prefix);
    for (const member of members ?? []) family.members?.add(member);
    if (!members || (family.members?.size ?? 0) > MAX_ALIKE) family.members = undefined;
    if (this.families.set(word, family).size > this.limit) this.families = undefined;
  }
}
