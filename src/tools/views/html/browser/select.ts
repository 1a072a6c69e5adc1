import type { PartFilters } from '../../../../engine/cases/command-lines.js';
import { escapeGlob } from '../../../../engine/policy/patterns.js';
import type { PageCase, PageData, PageFinding, PageObject } from '../page-data.js';

/** A case cut down to what the filters leave, and the flags that make a command take just that. */
export interface Shown extends PageCase {
  readonly filters: PartFilters;
}

export function namespaceLabel({ namespace }: PageObject): string {
  return namespace || '(none)';
}

export function findingsOf(objects: readonly PageObject[]): PageFinding[] {
  return objects.flatMap(({ findings }) => findings);
}

/** The only place that filters. One that leaves out a part of a case is always a flag of the commands too. */
export function select(data: PageData, chosen: URLSearchParams): Shown[] {
  const text = (name: string): string => chosen.get(name)?.trim() ?? '';
  const fits = (name: string, ...values: string[]): boolean => !text(name) || values.includes(text(name));
  const name = data.filters.name === undefined ? text('name') : '';
  const since = Date.parse(`${text('since')}Z`);
  const search = text('search');
  const filters = { ...data.filters };
  if (text('namespace')) filters.namespace = text('namespace') === '(none)' ? '' : escapeGlob(text('namespace'));
  if (name) filters.name = `*${escapeGlob(name)}*`;
  if (since > (filters.since ?? 0)) filters.since = since;

  return data.cases.flatMap((found) => {
    const { id, state, severity, users, rule, kind, what } = found;
    if (!(fits('state', state) && fits('worst', severity) && fits('user', ...users) && fits('rule', rule))) return [];
    const isNamed = [id, ...users, rule, kind, what].some((each) => each.toLowerCase().includes(search.toLowerCase()));
    const isWanted = ({ ids, last }: PageFinding): boolean => !(last < since) && (isNamed || ids.includes(search));
    const objects = found.objects
      .filter((object) => fits('namespace', namespaceLabel(object)) && object.name.includes(name))
      .map((object) => ({ ...object, findings: object.findings.filter(isWanted) }))
      .filter(({ findings }) => findings.length > 0);
    if (objects.length === 0) return [];
    return { ...found, objects, filters: isNamed ? filters : { ...filters, id: escapeGlob(search) } };
  });
}
