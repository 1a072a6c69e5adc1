import type { Cell, PageCase, Row } from '../page-data.js';

/** NaN where that end is open. */
export function rangeOf(filters: URLSearchParams): [from: number, to: number] {
  const seconds = (name: string): number => {
    const text = filters.get(name) ?? '';
    return /^\d{4}-\d\d-\d\dT[\d:]+$/.test(text) ? Date.parse(`${text}Z`) / 1000 : Number.NaN;
  };
  return [seconds('from'), seconds('to')];
}

/** The only place that filters: counts, timelines and lists are all drawn from what it returns. */
export function select(cases: readonly PageCase[], filters: URLSearchParams): PageCase[] {
  const fits = (name: string, ...values: string[]): boolean =>
    !filters.get(name) || values.includes(filters.get(name) ?? '');
  const search = (filters.get('search') ?? '').trim().toLowerCase();
  const holds = (text: string): boolean => text.toLowerCase().includes(search);
  const [from, to] = rangeOf(filters);
  return cases.flatMap((found) => {
    const { id, users, rule, kind, paths } = found;
    if (!fits('controller', ...users) || !fits('rule', rule)) return [];
    const isNamed = [id, ...users, rule, kind, paths].some(holds);
    const rows = found.rows.flatMap((row) => {
      const takesAll = isNamed || holds(row.object);
      const cells = row.cells.filter(([time, began]) => !(time < from || (began || time) > to));
      // An id is searched for by its start, since any few digits are in many.
      const details = row.details.filter(
        ({ ids }) => takesAll || (search.length > 5 && ids.some((each) => each.startsWith(search))),
      );
      const isShown =
        cells.length > 0 &&
        (takesAll || details.length > 0) &&
        fits('severity', row.severity) &&
        fits('namespace', row.namespace);
      return isShown
        ? {
            ...row,
            cells,
            details: details.filter(({ time }) => !(time < from || time > to) || time === cells.at(-1)?.[0]),
          }
        : [];
    });
    return rows.length > 0 ? { ...found, rows } : [];
  });
}

export function cellsOf(rows: readonly Row[]): Cell[] {
  return rows.flatMap(({ cells }) => cells);
}

export function tally(rows: readonly Row[]): Record<'findings' | 'writes' | 'wouldDeny' | 'last', number> {
  const sum = { findings: 0, writes: 0, wouldDeny: 0, last: 0 };
  for (const [time, , findings, writes, wouldDeny] of cellsOf(rows)) {
    sum.findings += findings;
    sum.writes += writes;
    sum.wouldDeny += wouldDeny;
    sum.last = Math.max(sum.last, time);
  }
  return sum;
}
