import type { StoredFinding } from '../../input/findings-file.js';
import type { Severity } from '../../policy/vocabulary.js';
import type { RuleCount } from '../summary.js';
import { findingCard } from './finding-card.js';
import type { Html } from './markup.js';

/** What the page shows of one controller's findings under one rule. */
export interface Lane {
  readonly times: number[];
  /** Runs that a finding sums up, such as loops and bursts. */
  runs?: { readonly from: number; readonly to: number; readonly count: number }[];
  cards?: { readonly time: number; card: Html }[];
}

// Each lane gets its first few cards, so that a noisy controller cannot crowd the others off the page.
const CARDS_A_LANE = 5;
const FURTHER_CARDS: Readonly<Record<Severity, number>> = { error: 1000, warning: 500, info: 200 };
const MAX_CARD_CHARACTERS = 12_000_000;
const MAX_RUNS = 500;

/** Keeps the time of every finding, and as many whole findings as one page can carry. */
export class PageDetails {
  readonly lanes = new Map<RuleCount, Lane>();
  private readonly further = { ...FURTHER_CARDS };
  private readonly listed = new Map<string, { card: Html }>();
  private room = MAX_CARD_CHARACTERS;

  add(finding: StoredFinding, line: RuleCount): void {
    const lane = this.lanes.get(line) ?? { times: [] };
    this.lanes.set(line, lane);
    const time = Date.parse(finding.time);
    lane.times.push(time);
    if (finding.seconds !== undefined && lane.times.length <= MAX_RUNS) {
      lane.runs ??= [];
      lane.runs.push({ from: time - finding.seconds * 1000, to: time, count: finding.count ?? 1 });
    }
    if (this.room <= 0 || (lane.times.length > CARDS_A_LANE && this.further[finding.severity]-- <= 0)) return;
    const card = findingCard(finding);
    this.room -= card.text.length;
    lane.cards ??= [];
    const entry = { time, card };
    lane.cards.push(entry);
    this.listed.set(finding.id, entry);
  }

  amend(finding: StoredFinding): void {
    const entry = this.listed.get(finding.id);
    if (entry) entry.card = findingCard(finding);
  }
}
