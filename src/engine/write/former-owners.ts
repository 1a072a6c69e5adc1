import { difference } from '../fields/fields-v1.js';
import { field, type JsonObject, without } from '../fields/json.js';
import { counterpart, type Entry } from '../fields/managed-fields.js';
import { type Claim, leavesOf, Ownership } from '../fields/ownership.js';
import { apiVersionOf } from '../shape/api-version.js';
import type { Edit } from './edit.js';
import { type Area, areaOf } from './halves.js';

/**
 * Who owned what a write takes away. A claim made in another API version says nothing by its path, since conversion
 * may have renamed the field. But the API server has converted both objects, and taken from each entry what it lost.
 */
export class FormerOwners {
  /** The claims made in this version, and those of other versions that this write ends. */
  readonly byPath: Ownership;
  private readonly write: Edit;
  private readonly converted: ReadonlySet<Entry>;
  private knownStrays?: Map<Area, Claim[]>;

  constructor(write: Edit) {
    const { stored, incoming, update } = write;
    const apiVersion = apiVersionOf(update);
    const fieldsOf = (entry: Entry): JsonObject => {
      if (!this.converted.has(entry)) return entry.fields;
      // An applier's entry follows it to the version of this write, and then the two cannot be compared.
      const heir = counterpart(entry, incoming.entries);
      const left = heir?.apiVersion === entry.apiVersion ? heir.fields : {};
      return {
        ...difference(without(entry.fields, ['f:metadata']), left),
        'f:metadata': field(entry.fields, 'f:metadata') ?? null,
      };
    };
    this.write = write;
    this.converted = new Set(stored.entries.filter((entry) => entry.apiVersion !== apiVersion));
    this.byPath = this.converted.size > 0 ? Ownership.of(stored.entries, fieldsOf) : stored.ownership;
  }

  isConverted(entry: Entry): boolean {
    return this.converted.has(entry);
  }

  /** The ended claims of other versions that no change at the same path accounts for: they are of renamed fields. */
  strays(area: Area): readonly Claim[] {
    this.knownStrays ??= this.findStrays();
    return this.knownStrays.get(area) ?? [];
  }

  private findStrays(): Map<Area, Claim[]> {
    const strays = new Map<Area, Claim[]>([
      ['spec', []],
      ['status', []],
    ]);
    // With no managedFields in the new object, every claim looks ended.
    if (this.converted.size === 0 || !this.write.incoming.tracked) return strays;
    const nodesAtChanges = new Set(
      this.write.changes.flatMap(({ path }) => this.byPath.at(path).claims.map(({ node }) => node)),
    );
    const isAccountedFor = (claim: Claim | undefined): boolean =>
      claim !== undefined && (nodesAtChanges.has(claim.node) || isAccountedFor(claim.parent));
    const topOf = (claim: Claim): string => (claim.parent?.parent ? topOf(claim.parent) : claim.key.slice(2));
    for (const root of this.byPath.claims.filter(({ entry }) => this.converted.has(entry))) {
      for (const leaf of leavesOf(root)) if (!isAccountedFor(leaf)) strays.get(areaOf([topOf(leaf)]))?.push(leaf);
    }
    return strays;
  }
}
