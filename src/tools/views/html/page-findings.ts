import { hash } from 'node:crypto';
import type { Counted } from '../../../engine/cases/cases.js';
import { firstTimeOf } from '../../../engine/cases/counting.js';
import { hasLanded, objectLabel, type StoredFinding } from '../../../engine/findings/finding.js';
import { isLossRule } from '../../../engine/policy/vocabulary.js';
import { restorableOf } from '../../restore/restorable.js';
import { outcomeOf } from '../explanation.js';
import { lossDiff, stoppedText } from '../loss-diff.js';
import type { Detail, PageFinding, PageObject } from './page-data.js';

/** What a browser opens in a few seconds. */
const ROOM = { findings: 250_000, characters: 60_000_000 };
/** So that a noisy case cannot hide another, each has this many objects whatever room is left. */
const OBJECTS_A_CASE = 5;

function detailOf(finding: StoredFinding): Detail {
  const { message, rule, severity } = finding;
  const isLost = isLossRule(rule) && hasLanded(finding);
  const { values = [], lacks = '' } = isLost ? restorableOf(finding) : {};
  const stopped = isLossRule(rule) ? stoppedText(finding) : undefined;
  return {
    message,
    outcome: `${severity}, ${outcomeOf(finding)}`,
    diff: lossDiff(finding, 'whole'),
    caveat: lacks ? `Not all can be restored from here: ${lacks}.` : stopped,
    isLost,
    canRestore: values.length > 0,
  };
}

/** Each case's findings, by object. Info may fill half the room, so that it cannot crowd out a loss. */
export class PageFindings {
  readonly details: Detail[] = [];
  private readonly room: typeof ROOM;
  private readonly byCase = new Map<string, Map<string, PageObject>>();
  private readonly byId = new Map<string, PageFinding>();
  private readonly placeOfDetail = new Map<string, number>();
  private characters = 0;

  constructor(room = ROOM) {
    this.room = room;
  }

  add(counted: Counted): void {
    const { finding, amounts } = counted;
    const share = finding.severity === 'info' ? 0.5 : 1;
    const kept = amounts.findings > 0 ? this.keep(counted, share) : this.byId.get(finding.id);
    if (!kept) return;
    kept.first = Math.min(kept.first, firstTimeOf(finding) - Math.round(1000 * (finding.seconds ?? 0)));
    kept.last = Math.max(kept.last, Date.parse(finding.time));
    kept.writes += amounts.ownWrites;
    // A write that was let through at one hook may have been denied at the next.
    if (amounts.findings > 0 || amounts.denied > 0) kept.detail = this.placeOf(detailOf(finding), share);
  }

  /** The latest first, both objects and their findings. */
  objectsOf(caseId: string): PageObject[] {
    const objects = [...(this.byCase.get(caseId)?.values() ?? [])];
    for (const { findings } of objects) findings.sort((a, b) => b.last - a.last);
    return objects.sort((a, b) => (b.findings[0]?.last ?? 0) - (a.findings[0]?.last ?? 0));
  }

  private keep({ finding, within }: Counted, share: number): PageFinding | undefined {
    const { id, otherIds = [], object, cluster, time } = finding;
    const objects = this.byCase.get(within.id) ?? new Map<string, PageObject>();
    const label = objectLabel(object) + (cluster ? ` in ${cluster}` : '');
    const isReserved = !objects.has(label) && objects.size < OBJECTS_A_CASE;
    if (this.byId.size >= share * this.room.findings && !isReserved) return undefined;
    const place = objects.get(label) ?? { label, namespace: object.namespace, name: object.name, findings: [] };
    const kept = { ids: [id, ...otherIds], first: Date.parse(time), last: Date.parse(time), writes: 0 };
    place.findings.push(kept);
    this.byCase.set(within.id, objects.set(label, place));
    this.byId.set(id, kept);
    return kept;
  }

  private placeOf(detail: Detail, share: number): number | undefined {
    const text = JSON.stringify(detail);
    const key = hash('sha256', text, 'base64');
    if (!this.placeOfDetail.has(key) && this.characters + text.length <= share * this.room.characters) {
      this.characters += text.length;
      this.placeOfDetail.set(key, this.details.push(detail) - 1);
    }
    return this.placeOfDetail.get(key);
  }
}
