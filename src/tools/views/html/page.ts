import { hash } from 'node:crypto';
import { kindLabel, userLabel, whatText } from '../../../engine/cases/case-phrases.js';
import type { Report } from '../../../engine/cases/summary.js';
import { SEVERITIES } from '../../../engine/policy/vocabulary.js';
import { unique } from '../../../engine/text/collections.js';
import { printable } from '../../../engine/text/phrases.js';
import { overview, policyNotes } from '../overview.js';
import { Html, html } from './markup.js';
import type { PageCase } from './page-data.js';
import type { Rows } from './rows.js';
import { SCRIPT } from './script.js';
import { STYLE } from './style.js';

const allowed = (source: string): string => `'sha256-${hash('sha256', source, 'base64')}'`;
const CONTENT_POLICY = `default-src 'none'; style-src ${allowed(STYLE)}; script-src ${allowed(SCRIPT)}`;

/** A closed select box shows only the start of a name, which all service accounts share. */
const shortName = (user: string): string => user.replace(/^system:serviceaccount:([^:]+):(.+)$/, '$2 ($1)');

function choice(label: string, values: readonly string[], textOf = (value: string) => value): Html {
  const options = values.map((value) => html`<option value="${value}">${textOf(value)}</option>`);
  return html`<label>${label}<select name="${label.toLowerCase()}"><option value="">all</option>${options}</select></label>`;
}

function body(cases: readonly PageCase[]): Html {
  const every = (valuesOf: (each: PageCase) => readonly string[]): string[] => unique(cases.flatMap(valuesOf)).sort();
  // With no `<`, nothing in the data can end its element.
  const json = JSON.stringify(cases, (_key, value) => (typeof value === 'string' ? printable(value) : value));
  return html`<form role="search" aria-label="Filters" autocomplete="off">
${choice(
  'Controller',
  every(({ users }) => users),
  shortName,
)}
${choice(
  'Rule',
  every(({ rule }) => [rule]),
)}
${choice('Severity', SEVERITIES)}
${choice(
  'Namespace',
  every(({ rows }) => rows.map(({ namespace }) => namespace)),
)}
<label>Search<input type="search" name="search" placeholder="part of a name, path, rule or id"></label>
<label>From (UTC)<input type="datetime-local" step="1" name="from"></label>
<label>To (UTC)<input type="datetime-local" step="1" name="to"></label>
<a href="#">Clear filters</a>
</form>
<output tabindex="-1"></output>
<noscript><p class="notice">The cases need JavaScript. --output markdown does not.</p></noscript>
<div id="results"></div>
<p class="quiet">A restore shows its plan, and --apply sends it.</p>
<script type="application/json" id="data">${new Html(json.replaceAll('<', '\\u003c'))}</script>
<script>${new Html(SCRIPT)}</script>`;
}

/** One self-contained page. Its content policy lets it load nothing, and run nothing but its own script. */
export function htmlReport(report: Report, rows: Rows): string {
  const cases = report.cases.map((view): PageCase => {
    const { id, open, rule, severity, commands, user, owners } = view;
    const users = [userLabel(user), ...(rule === 'field-fight' ? owners : [])];
    return {
      id,
      open,
      rule,
      severity,
      commands,
      users,
      kind: kindLabel(view),
      paths: whatText(view, 2000),
      rows: rows.of(id),
    };
  });
  const theme = html`<label>Theme <select id="theme" autocomplete="off"><option value="">system<option>light<option>dark</select></label>`;
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}">
<title>patchguard report</title>
<style>${new Html(STYLE)}</style>
<main>
<header><h1>patchguard report</h1>${cases.length > 0 && theme}</header>
<p>${overview(report).join(' ')}</p>
${policyNotes(report.policy).map((note) => html`<p>${note}</p>`)}
${rows.notes().map((note) => html`<p class="notice">${note}</p>`)}
${cases.length > 0 && body(cases)}
</main>
</html>`.text;
}
