import { hash } from 'node:crypto';
import { type Case, STATES } from '../../../engine/cases/case.js';
import {
  extentText,
  kindLabel,
  shortUser,
  userLabel,
  whatText,
  whoseText,
} from '../../../engine/cases/case-phrases.js';
import { viewOf } from '../../../engine/cases/case-view.js';
import { type CaseVerb, type CommandLines, verbsFor } from '../../../engine/cases/command-lines.js';
import { mistakeBehind } from '../../../engine/cases/mistakes.js';
import { nextStep } from '../../../engine/cases/next-step.js';
import type { Report } from '../../../engine/cases/summary.js';
import { SEVERITIES } from '../../../engine/policy/vocabulary.js';
import { unique } from '../../../engine/text/collections.js';
import { counted, printable } from '../../../engine/text/phrases.js';
import { enforceText, STATE_MEANING } from '../explanation.js';
import { overview, policyNotes } from '../overview.js';
import { namespaceLabel } from './browser/select.js';
import { Html, html } from './markup.js';
import type { PageCase, PageData, PageObject } from './page-data.js';
import type { PageFindings } from './page-findings.js';
import { SCRIPT } from './script.js';
import { STYLE } from './style.js';

const allowed = (source: string): string => `'sha256-${hash('sha256', source, 'base64')}'`;
const CONTENT_POLICY = `default-src 'none'; style-src ${allowed(STYLE)}; script-src ${allowed(SCRIPT)}`;

const LABELS: Readonly<Record<CaseVerb, string>> = {
  explain: 'Explain this case',
  allow: 'Allow these writes',
  protect: 'Protect against these writes',
  restore: 'Restore what was lost',
  findings: 'List its findings',
};

function noticeOf(total: number, objects: readonly PageObject[]): string | undefined {
  const listed = objects.flatMap(({ findings }) => findings);
  const bare = listed.filter(({ detail }) => detail === undefined).length;
  const lacks = [
    ...(listed.length < total ? [`${counted(total - listed.length, 'more finding')} of this case`] : []),
    ...(bare > 0 ? [`the values of ${counted(bare, 'finding')}`] : []),
  ];
  return lacks.length > 0
    ? `The page has no room for ${lacks.join(', or ')}. Its commands still cover them. Narrow the report with --case, --namespace or --since.`
    : undefined;
}

function pageCase(found: Case, objects: readonly PageObject[], lines: CommandLines): PageCase {
  const view = viewOf(found);
  const { id, state, rule, severity, user, owners } = view;
  const { why, run } = nextStep(found);
  const commands = unique([...(run ? [run] : []), ...verbsFor(found)]).map((verb) => ({
    label: `${verb === run ? 'Next: ' : ''}${LABELS[verb]}`,
    line: lines.about(found, verb, {}),
  }));
  return {
    ...{ id, state, rule, severity, commands, objects },
    ...mistakeBehind(found.sample),
    users: [userLabel(user), ...(rule === 'field-fight' ? owners : [])],
    kind: kindLabel(view),
    what: whatText(view, 2000) + whoseText(view),
    extent: `${extentText(view)} ${enforceText(found, view)}`,
    advice: `This case is ${state}: ${STATE_MEANING[state]}. ${why}`,
    notice: noticeOf(view.findings, objects),
  };
}

function choice(label: string, values: readonly string[], textOf = (value: string) => value): Html {
  const options = values.map((value) => html`<option value="${value}">${textOf(value)}</option>`);
  return html`<label>${label}<select name="${label.toLowerCase()}"><option value="">all</option>${options}</select></label>`;
}

function body(data: PageData): Html {
  const every = (valuesOf: (each: PageCase) => readonly string[]): string[] =>
    unique(data.cases.flatMap(valuesOf)).sort();
  const users = every((each) => each.users);
  const rules = every(({ rule }) => [rule]);
  const namespaces = every(({ objects }) => objects.map(namespaceLabel));
  const cut = data.cases.filter(({ notice }) => notice).length;
  // With no `<`, nothing in the data can end its element.
  const json = JSON.stringify(data, (_key, value) => (typeof value === 'string' ? printable(value) : value));
  // A command takes one --name, so the page cannot add a second pattern to the report's own.
  return html`${cut > 0 && html`<p class="notice">This report is too large for one page. In ${counted(cut, 'case')}, a notice says what is left out.</p>`}
<form role="search" aria-label="Filters" autocomplete="off">
${choice('State', STATES)}
${choice('Worst', SEVERITIES)}
${choice('User', users, shortUser)}
${choice('Rule', rules)}
${choice('Namespace', namespaces)}
${data.filters.name === undefined && html`<label>Object<input type="search" name="name" placeholder="part of its name"></label>`}
<label>Since (UTC)<input type="datetime-local" step="1" name="since"></label>
<label>Search<input type="search" name="search" placeholder="a user, kind, path or id"></label>
<a href="#">Clear filters</a>
</form>
<output></output>
<noscript><p class="notice">The cases need JavaScript. --output markdown does not.</p></noscript>
<div id="results"></div>
<p class="quiet">Where a value reads (masked), a report made with --show-values may have its text.</p>
<script type="application/json" id="data">${new Html(json.replaceAll('<', '\\u003c'))}</script>
<script>${new Html(SCRIPT)}</script>`;
}

/** One self-contained page. Its content policy lets it load nothing, and run nothing but its own script. */
export function htmlReport(report: Report, all: readonly Case[], findings: PageFindings, lines: CommandLines): string {
  const cases = all.map((found) => pageCase(found, findings.objectsOf(found.id), lines));
  const data = { cases, details: findings.details, filters: lines.filters, restore: lines.restore() };
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}">
<title>patchguard report</title>
<style>${new Html(STYLE)}</style>
<main>
<h1>patchguard report</h1>
<p>${overview(report).join(' ')}</p>
${policyNotes(report.policy).map((note) => html`<p>${note}</p>`)}
${cases.length > 0 && body(data)}
</main>
</html>`.text;
}
