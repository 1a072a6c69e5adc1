import { counted } from '../../../../engine/text/phrases.js';
import type { Cell, PageCase } from '../page-data.js';
import { address, element, instant, timeText } from './elements.js';
import { cellsOf, rangeOf } from './selection.js';

/** The stretch of time that all lanes share, in slots of `step` seconds. */
export interface Axis {
  readonly from: number;
  readonly to: number;
  readonly start: number;
  readonly step: number;
  readonly slots: number;
}

export function axisOf(cells: readonly Cell[], filters: URLSearchParams): Axis {
  let [earliest, latest] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const [time, began] of cells) [earliest, latest] = [Math.min(earliest, began || time), Math.max(latest, time)];
  const range = rangeOf(filters);
  const from = range[0] || earliest;
  const to = Math.max(from, range[1] || latest);
  const finest = (to - from) / (innerWidth < 720 ? 48 : 144);
  const round = [1, 2, 5, 10, 30, 60, 120, 300, 600, 900, 1800].find((seconds) => seconds >= finest);
  const step = round ?? Math.ceil(finest / 3600) * 3600;
  const start = from - (from % step);
  return { from, to, start, step, slots: Math.floor((to - start) / step) + 1 };
}

export function axisRow({ start, step, slots }: Axis): Element {
  const length = step * slots;
  const labels = [0, 0.25, 0.5, 0.75, 1].map((share) => timeText(start + share * length));
  const ticks = labels.map((label) => element('span', {}, length > 12 * 3600 ? label.slice(5, 16) : label.slice(11)));
  return element('div', { class: 'axis' }, ticks);
}

/** A bar counts writes. A band above it is a loop, a fight, a burst or the repeats of a stored record. */
export function lane({ id, severity, rows }: PageCase, axis: Axis, filters: URLSearchParams): Element {
  const slotOf = (time: number) => Math.floor((Math.min(Math.max(time, axis.from), axis.to) - axis.start) / axis.step);
  const counts = new Map<number, number>();
  const spans: [number, number][] = [];
  for (const [time, began, , writes] of cellsOf(rows)) {
    counts.set(slotOf(time), (counts.get(slotOf(time)) ?? 0) + writes);
    if (began) spans.push([began, time]);
  }
  const runs: [number, number][] = [];
  for (const [from, to] of spans.sort((a, b) => a[0] - b[0])) {
    const last = runs.at(-1);
    if (last && from <= last[1] + axis.step) last[1] = Math.max(last[1], to);
    else runs.push([from, to]);
  }
  // A keyboard has the From and To controls, in place of hundreds of tab stops.
  const mark = (
    kind: string,
    start: number,
    end: number,
    title: string,
    ...shapes: Record<string, string | number>[]
  ) => {
    const [from, to] = [Math.max(start, axis.from), Math.min(end, axis.to)];
    return element(
      'svg:a',
      {
        class: kind,
        tabindex: -1,
        href: address(filters, { search: filters.get('search') || id, from: instant(from), to: instant(to) }),
      },
      element('svg:title', {}, `${title}, ${timeText(from)} to ${timeText(to)}`),
      shapes.map((shape) => element('svg:rect', shape)),
    );
  };
  const peak = Math.max(4, ...counts.values());
  const bars = [...counts].map(([x, count]) => {
    const [start, height] = [axis.start + x * axis.step, 6 + (12 * count) / peak];
    const target = { class: 'target', x, y: 8, width: 1, height: 20 };
    return mark('bar', start, start + axis.step - 1, counted(count, 'write'), target, {
      x,
      y: 28 - height,
      width: 0.85,
      height,
    });
  });
  const bands = runs.map(([from, to]) =>
    mark('run', from, to, 'Goes on', { x: slotOf(from), y: 0, width: slotOf(to) - slotOf(from) + 0.85, height: 8 }),
  );
  const picture = { class: severity, viewBox: `0 0 ${axis.slots} 28`, preserveAspectRatio: 'none', role: 'img' };
  return element('svg:svg', { ...picture, 'aria-label': 'Its writes over time' }, bands, bars);
}
