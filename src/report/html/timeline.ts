import { counted } from '../../text/phrases.js';
import type { ControllerReport, RuleCount } from '../summary.js';
import { userLabel } from '../text-report.js';
import type { Lane } from './details.js';
import { type Html, html } from './markup.js';

const SLOTS = 160;
const HEIGHT = 20;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** The stretch of time that all lanes share. */
class Axis {
  private readonly from: number;
  private readonly length: number;

  constructor(lanes: readonly Lane[]) {
    let [from, to] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
    for (const { times, runs = [] } of lanes) {
      for (const time of times) [from, to] = [Math.min(from, time), Math.max(to, time)];
      for (const run of runs) from = Math.min(from, Math.max(run.from, 0));
    }
    this.from = from;
    this.length = Math.max(to - from, 1000);
  }

  slotOf(time: number): number {
    return Math.max(0, Math.min(SLOTS - 1, Math.floor(((time - this.from) / this.length) * SLOTS)));
  }

  label(share: number): string {
    const iso = new Date(this.from + share * this.length).toISOString();
    return this.length > 12 * 3_600_000 ? iso.slice(5, 16).replace('T', ' ') : iso.slice(11, 19);
  }
}

function countBySlot({ times }: Lane, axis: Axis): Map<number, number> {
  const counts = new Map<number, number>();
  for (const time of times) counts.set(axis.slotOf(time), (counts.get(axis.slotOf(time)) ?? 0) + 1);
  return counts;
}

function laneRow(line: RuleCount, lane: Lane, axis: Axis): Html {
  const counts = countBySlot(lane, axis);
  const [peakSlot = 0, peak = 1] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  const runs = (lane.runs ?? []).map(({ from, to, count }) => {
    const [first, last] = [axis.slotOf(from), axis.slotOf(to)];
    const title = `${count} in ${Math.round((to - from) / 100) / 10} s`;
    return html`<rect class="run" x="${first}" y="4" width="${last - first + 0.8}" height="${HEIGHT - 4}"><title>${title}</title></rect>`;
  });
  const bars = [...counts].map(([slot, count]) => {
    const height = (HEIGHT * (0.3 + (0.7 * count) / Math.max(peak, 4))).toFixed(1);
    const title = `${counted(count, 'finding')} around ${axis.label(slot / SLOTS)}`;
    return html`<rect x="${slot}" y="${(HEIGHT - Number(height)).toFixed(1)}" width="0.8" height="${height}"><title>${title}</title></rect>`;
  });
  const description = `${counted(line.count, 'finding')}, most around ${axis.label(peakSlot / SLOTS)}`;
  return html`<div class="lane" data-rule="${line.rule}" data-severity="${line.severity}" data-deny="${String(line.wouldDeny > 0)}">
<span>${line.rule} <span class="quiet">${line.severity}, ${line.count}</span></span>
<svg class="${line.severity}" viewBox="0 0 ${SLOTS} ${HEIGHT}" preserveAspectRatio="none" role="img" aria-label="${description}">${runs}${bars}</svg>
</div>`;
}

/** One lane for each controller and rule: a bar counts the findings at that time, and a band is a run. */
export function timeline(controllers: readonly ControllerReport[], lanes: ReadonlyMap<RuleCount, Lane>): Html {
  const laneOf = (line: RuleCount): Lane => lanes.get(line) ?? { times: [] };
  const axis = new Axis(controllers.flatMap(({ rules }) => rules.map(laneOf)));
  return html`<div class="lane axis"><span>UTC</span><div>${TICKS.map((share) => html`<span>${axis.label(share)}</span>`)}</div></div>
${controllers.map(
  ({ user, rules }, rank) => html`<div class="track" data-controller="${rank}">
<a href="#controller-${rank}">${userLabel(user)}</a>${rules.map((line) => laneRow(line, laneOf(line), axis))}</div>`,
)}`;
}
