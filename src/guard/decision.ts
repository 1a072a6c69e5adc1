import { type Action, type Finding, type PatchOperation, sentence } from '../findings/finding.js';
import { type Outcome, toFinding } from '../findings/record.js';
import { neutralise, repairLosses } from '../repair/repair.js';
import type { Observation } from '../rules/rule.js';
import type { Scene } from '../rules/scene.js';
import { clip } from '../text/phrases.js';
import type { Response } from './response.js';

export interface Fault {
  /** The rule that threw, or `engine`. */
  readonly source: string;
  readonly error: unknown;
}

export interface Decision {
  /** Why the write is denied. Undefined where it is allowed. */
  readonly denial?: string;
  readonly patch?: readonly PatchOperation[];
  readonly warnings: readonly string[];
  readonly findings: readonly Finding[];
  /** Findings to count and not to log, since a `write-loop` finding speaks for them. */
  readonly summedUp: readonly Finding[];
  readonly faults: readonly Fault[];
}

export const NOTHING_TO_SAY: Decision = { warnings: [], findings: [], summedUp: [], faults: [] };

/** An observation with the response that it calls for. */
export interface Item extends Omit<Outcome, 'action'> {
  readonly seen: Observation;
  readonly response: Response;
}

// Past 4,096 characters the API server cuts every warning to 256, and both hooks may warn.
const WARNING_BYTES = 2000;

function patchFor(scene: Scene, repairs: readonly Item[]): PatchOperation[] | undefined {
  const losses = repairs.flatMap(({ seen }) => seen.losses ?? []);
  return losses.length > 0 ? repairLosses(scene, losses) : neutralise(scene);
}

function outcomeText(finding: Finding, item: Item): string {
  if (finding.action === 'repaired') return 'The lost values were put back, and the rest of the write goes ahead.';
  if (finding.action === 'denied') return item.response === 'repair' ? 'This write cannot be repaired.' : '';
  return finding.wouldDeny ? 'Enforce mode would deny this.' : '';
}

/** Carries out the responses to one write: a denial outranks a repair, and a repair that fails is a denial. */
export function decide(scene: Scene, items: readonly Item[], faults: readonly Fault[]): Decision {
  const repairs = items.filter(({ response }) => response === 'repair');
  const refused = items.some(({ response }) => response === 'deny');
  const patch = repairs.length > 0 && !refused ? patchFor(scene, repairs) : undefined;
  const actionOf = ({ response, seen }: Item): Action => {
    if (response === 'repair' && patch) return 'repaired';
    return response === 'deny' || (response === 'repair' && seen.losses) ? 'denied' : 'logged';
  };

  const findings: Finding[] = [];
  const summedUp: Finding[] = [];
  const denials: string[] = [];
  const warnings: string[] = [];
  for (const item of items) {
    if (item.seen.tentative) continue;
    const finding = toFinding(scene, item.seen, { ...item, action: actionOf(item) });
    (item.seen.summedUp ? summedUp : findings).push(finding);
    const text = sentence(finding, outcomeText(finding, item));
    if (finding.action === 'denied') denials.push(text);
    else if (item.response === 'warn' || (finding.action === 'repaired' && item.seen.losses)) warnings.push(text);
  }
  return {
    denial: denials.length > 0 ? denials.join(' ') : undefined,
    patch,
    warnings: warnings.map((text) => clip(text, Math.floor(WARNING_BYTES / warnings.length))),
    findings,
    summedUp,
    faults,
  };
}
