import { hash } from 'node:crypto';
import { SEVERITIES } from '../../policy/vocabulary.js';
import { unique } from '../../text/phrases.js';
import { CONTROLLERS_SHOWN, type ControllerReport, overview, type Report } from '../summary.js';
import { rankedText, userLabel } from '../text-report.js';
import type { PageDetails } from './details.js';
import { runFilters } from './filters.js';
import { Html, html } from './markup.js';
import { STYLE } from './style.js';
import { timeline } from './timeline.js';

const SCRIPT = `(${runFilters})();`;
const allowed = (source: string): string => `'sha256-${hash('sha256', source, 'base64')}'`;
const CONTENT_POLICY = `default-src 'none'; style-src ${allowed(STYLE)}; script-src ${allowed(SCRIPT)}`;

function choice(
  label: string,
  name: string,
  any: string,
  options: readonly (readonly [value: string | number, text: string])[],
): Html {
  const listed = options.map(([value, text]) => html`<option value="${value}">${text}</option>`);
  return html`<label>${label}<select name="${name}"><option value="">${any}</option>${listed}</select></label>`;
}

function filterForm(controllers: readonly ControllerReport[]): Html {
  const plain = (words: readonly string[]) => words.map((word) => [word, word] as const);
  const rules = unique(controllers.flatMap((controller) => controller.rules.map(({ rule }) => rule))).sort();
  return html`<form role="search" aria-label="Filters">
${choice(
  'Controller',
  'controller',
  'all',
  controllers.map(({ user }, rank) => [rank, userLabel(user)]),
)}
${choice('Rule', 'rule', 'all', plain(rules))}
${choice('Severity', 'severity', 'all', plain(SEVERITIES))}
<label>Search findings<input type="search" name="search" placeholder="object, path or id"></label>
<label><input type="checkbox" name="deny" value="true">Would deny</label>
${choice('Theme', 'theme', 'system', plain(['light', 'dark']))}
<output></output>
</form>`;
}

function controllerSection(controller: ControllerReport, rank: number, { lanes }: PageDetails): Html {
  const { user, managers, rules, objects, paths, findings } = controller;
  const cards = rules.flatMap((line) => (lanes.get(line)?.cards ?? []).toSorted((a, b) => a.time - b.time));
  const facts = {
    'Field managers': managers.join(', '),
    'Worst objects': rankedText(objects),
    'Worst paths': rankedText(paths),
  };
  return html`<section id="controller-${rank}" data-controller="${rank}" tabindex="-1">
<h3>${rank + 1}. ${userLabel(user)}</h3>
<table><tr><th>Rule</th><th>Severity</th><th>Findings</th><th>Would deny</th><th>Fix</th></tr>
${rules.map(
  ({
    rule,
    severity,
    count,
    wouldDeny,
    fix,
  }) => html`<tr data-rule="${rule}" data-severity="${severity}" data-deny="${String(wouldDeny > 0)}">
<td>${rule}</td><td class="${severity}">${severity}</td><td>${count}</td><td>${wouldDeny}</td><td>${fix}</td></tr>`,
)}</table>
<dl>${Object.entries(facts).map(([name, text]) => text && html`<dt>${name}</dt><dd>${text}</dd>`)}</dl>
${cards.map(({ card }) => card)}
${cards.length < findings && html`<p class="quiet">${cards.length} of its ${findings} findings are listed. The counts and the timeline have all.</p>`}
</section>`;
}

function body(controllers: readonly ControllerReport[], details: PageDetails): Html {
  return html`${filterForm(controllers)}
<h2>Timeline</h2>
<p class="quiet">A bar counts the findings at that time. A band is a loop, a fight or a burst of conflicts.</p>
${timeline(controllers, details.lanes)}
<h2>Controllers, worst first</h2>
${controllers.map((controller, rank) => controllerSection(controller, rank, details))}
<script>${new Html(SCRIPT)}</script>`;
}

/** One self-contained page. Its content policy lets it load nothing, and run nothing but its own filters. */
export function htmlReport(report: Report, details: PageDetails): string {
  const controllers = report.controllers.slice(0, CONTROLLERS_SHOWN);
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
${controllers.length > 0 && body(controllers, details)}
</main>
</html>`.text;
}
