import type { Fold, Occurrence } from '../page-data.js';

export interface Tally {
  readonly findings: number;
  readonly writes: number;
  /** Writes, each of which may have several findings. */
  readonly wouldDeny: number;
}

/** NaN where that end is open. */
export function rangeOf(filters: URLSearchParams): [from: number, to: number] {
  const seconds = (name: string): number => {
    const text = filters.get(name) ?? '';
    return /^\d{4}-\d\d-\d\dT[\d:]+$/.test(text) ? Date.parse(`${text}Z`) / 1000 : Number.NaN;
  };
  return [seconds('from'), seconds('to')];
}

/** The only place that filters: counts, timeline and list are all drawn from what it returns. */
export function select(folds: readonly Fold[], filters: URLSearchParams): Fold[] {
  const wanted = Object.fromEntries(filters);
  const fits = (name: string, value: string): boolean =>
    !wanted[name] || wanted[name] === value || wanted[name].trim() === value;
  const search = (wanted.search ?? '').trim().toLowerCase();
  const holds = (text: string): boolean => text.toLowerCase().includes(search);
  const [from, to] = rangeOf(filters);
  return folds.flatMap((fold) => {
    const { user, manager, rule, severity, namespace, object, paths, writtenBack } = fold;
    const exact = Object.entries({ controller: user, rule, severity, namespace, object });
    if (!exact.every(([name, value]) => fits(name, value)) || (wanted.back && !writtenBack)) return [];
    const isNamed = [user, manager, object, ...paths].some(holds);
    const occurrences = fold.occurrences.filter(({ id, otherIds = [], time, first = time, denial }) => {
      const ids = [id, ...otherIds];
      const isInRange = !(time < from || first > to);
      return (
        isInRange && (denial || !wanted.deny) && ids.some((each) => fits('id', each)) && (isNamed || ids.some(holds))
      );
    });
    return occurrences.length > 0 ? [{ ...fold, occurrences }] : [];
  });
}

export function occurrencesOf(folds: readonly Fold[]): Occurrence[] {
  return folds.flatMap(({ occurrences }) => occurrences);
}

export function tally(folds: readonly Fold[]): Tally {
  const denials = new Set<number>();
  let [findings, writes, joinedDenials] = [0, 0, 0];
  for (const each of occurrencesOf(folds)) {
    findings += each.findings;
    writes += each.writes;
    if (!each.denial) continue;
    denials.add(each.denial);
    joinedDenials += each.findings - 1;
  }
  return { findings, writes, wouldDeny: denials.size + joinedDenials };
}

/** Groups of folds, worst first: what was written back, then by denials, errors, warnings and the rest. */
export function ranked(folds: readonly Fold[], namesOf: (fold: Fold) => readonly string[]): [string, Fold[]][] {
  const groups = new Map<string, Fold[]>();
  for (const fold of folds) {
    for (const name of namesOf(fold)) if (!groups.get(name)?.push(fold)) groups.set(name, [fold]);
  }
  const scored = [...groups].map(([name, own]) => {
    const counts = ['error', 'warning', 'info'].map(
      (level) => tally(own.filter(({ severity }) => severity === level)).findings,
    );
    return { name, own, score: [Number(own.some(({ writtenBack }) => writtenBack)), tally(own).wouldDeny, ...counts] };
  });
  scored.sort(
    (a, b) => b.score.map((part, at) => part - (a.score[at] ?? 0)).find(Boolean) ?? (a.name < b.name ? -1 : 1),
  );
  return scored.map(({ name, own }) => [name, own]);
}

export function byRule(folds: readonly Fold[]): Fold[][] {
  return ranked(folds, ({ rule, severity }) => [`${rule} ${severity}`]).map(([, own]) => own);
}
