import { hash } from 'node:crypto';
import type { Report } from '../../cases/summary.js';
import { SEVERITIES } from '../../policy/vocabulary.js';
import { HOW_TO_RESTORE } from '../../restore/restore-command.js';
import { unique } from '../../text/collections.js';
import { overview, policyNotes } from '../overview.js';
import { Html, html } from './markup.js';
import type { PageData } from './page-data.js';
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

function filterForm({ folds }: PageData): Html {
  const every = (key: 'user' | 'rule' | 'namespace') => unique(folds.map((fold) => fold[key])).sort();
  return html`<form role="search" aria-label="Filters" autocomplete="off">
${choice('Controller', every('user'), shortName)}
${choice('Rule', every('rule'))}
${choice('Severity', SEVERITIES)}
${choice('Namespace', every('namespace'))}
<label>Search<input type="search" name="search" placeholder="part of a name, path or id"></label>
<label>Object<input type="search" name="object" placeholder="Kind namespace/name"></label>
<label>Id<input type="search" name="id"></label>
<label>From (UTC)<input type="datetime-local" step="1" name="from"></label>
<label>To (UTC)<input type="datetime-local" step="1" name="to"></label>
<div><label><input type="checkbox" name="deny" value="true">Would deny</label>
<label><input type="checkbox" name="back" value="true">Written back</label>
<a href="#">Clear filters</a></div>
</form>`;
}

function body(data: PageData): Html {
  // With no `<`, nothing in the data can end its element.
  const json = JSON.stringify(data).replaceAll('<', '\\u003c');
  return html`${filterForm(data)}
<output tabindex="-1"></output>
<noscript><p class="notice">The timeline and the list need JavaScript. --output markdown does not.</p></noscript>
<div id="results"></div>
<p class="quiet">${HOW_TO_RESTORE}</p>
<script type="application/json" id="data">${new Html(json)}</script>
<script>${new Html(SCRIPT)}</script>`;
}

/** One self-contained page. Its content policy lets it load nothing, and run nothing but its own script. */
export function htmlReport(report: Report, data: PageData, boundsPassed: readonly string[]): string {
  const hasRows = data.folds.length > 0;
  const theme = html`<label>Theme <select id="theme" autocomplete="off"><option value="">system<option>light<option>dark</select></label>`;
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}">
<title>patchguard report</title>
<style>${new Html(STYLE)}</style>
<main>
<header><h1>patchguard report</h1>${hasRows && theme}</header>
<p>${overview(report).join(' ')}</p>
${policyNotes(report.policy).map((note) => html`<p>${note}</p>`)}
${boundsPassed.map((note) => html`<p class="notice">${note}</p>`)}
${hasRows && body(data)}
</main>
</html>`.text;
}
