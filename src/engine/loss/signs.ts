import type { Change } from '../fields/diff.js';
import { isContainer, isObject, isZero, type Json } from '../fields/json.js';
import { Masking } from '../policy/masking.js';
import type { Policy } from '../policy/policy.js';
import { LAST_APPLIED } from '../policy/vocabulary.js';
import { diffDocuments, fromBase64, mayBeDocument } from '../shape/documents.js';
import { areaOf } from '../write/halves.js';
import type { Write } from '../write/write.js';
import type { Loss, Sign } from './loss.js';

const DOCUMENTS_A_WRITE = 4;

const isShorter = (before: Json | undefined, after: Json | undefined): boolean =>
  Array.isArray(before) && Array.isArray(after) && after.length < before.length;

/** A list item is still there, with nothing left in it. */
function hollowsItem(before: readonly Json[], after: readonly Json[]): boolean {
  return (
    before.length === after.length && after.some((item, at) => isObject(item) && isZero(item) && !isZero(before[at]))
  );
}

/** Finds the losses that look like ordinary changes of a value. */
export class Signs {
  private readonly write: Write;
  private readonly policy: Policy;
  private documentsLeft = DOCUMENTS_A_WRITE;

  constructor(write: Write, policy: Policy) {
    this.write = write;
    this.policy = policy;
  }

  lossesIn(change: Change): Loss[] {
    const { path, before, after, parent } = change;
    if (before === undefined || after === undefined) return [];
    const loss = (sign: Sign, how: Loss['how']): Loss[] => [
      { path, area: areaOf(path), value: before, left: after, how, sign, parent, isProtected: false },
    ];
    if (Array.isArray(before) && Array.isArray(after)) {
      if (isShorter(before, after)) return loss('atomic-item', 'overwritten');
      return hollowsItem(before, after) ? loss('hollowed', 'overwritten') : [];
    }
    if (path[0] === 'status' || isContainer(before)) return [];
    if (this.returnsAsDefault(change)) return loss('defaulted', 'replaced');
    return typeof before === 'string' && typeof after === 'string' ? this.lostInside(change, before, after) : [];
  }

  /** No schema publishes that replicas default to 1. */
  private returnsAsDefault({ path, after }: Change): boolean {
    if (after === this.write.shape.defaultOf(path)) return true;
    return (
      after === 1 && this.write.formerOwners.byPath.at(path).entries.some(({ subresource }) => subresource === 'scale')
    );
  }

  private lostInside({ path, parent }: Change, before: string, after: string): Loss[] {
    const { shape, update } = this.write;
    const isSecret = shape.isSecret(path);
    const [was, is] = isSecret ? [fromBase64(before), fromBase64(after)] : [before, after];
    if (!mayBeDocument(was) || !mayBeDocument(is) || path.includes(LAST_APPLIED)) return [];
    const { entries } = this.write.formerOwners.byPath.at(path);
    const isOwn =
      entries.length === 0 ||
      entries.some(({ manager }) => this.policy.sameManager(manager, this.write.writer.manager));
    if (isOwn || this.documentsLeft-- <= 0) return [];

    const lost = diffDocuments(was, is).filter((inner) =>
      inner.after === undefined ? !isZero(inner.before) : isShorter(inner.before, inner.after),
    );
    const common = { area: areaOf(path), how: 'overwritten', sign: 'embedded', isProtected: false } as const;
    if (lost.length > 0 && new Masking(this.policy, update, 'store').isRedacted(path))
      return [{ ...common, path, value: before, parent }];
    return lost.map((inner) => ({
      ...common,
      path: [...path, ...inner.path],
      value: inner.before ?? null,
      parent: inner.parent,
    }));
  }
}
