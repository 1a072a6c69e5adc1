import type { StoredFinding } from '../../input/findings-file.js';
import { lossDiff, objectLabel } from '../loss-diff.js';
import { type Html, html } from './markup.js';

export function findingCard(finding: StoredFinding): Html {
  const { id, rule, severity, action, wouldDeny, time, object, paths, message, hint } = finding;
  const diff = lossDiff(finding);
  const outcome = action === 'logged' ? wouldDeny && 'would deny' : action;
  return html`<details class="finding" data-rule="${rule}" data-severity="${severity}" data-deny="${String(wouldDeny)}">
<summary><span class="tag ${severity}">${severity}</span> <b>${rule}</b> ${objectLabel(object)}
<code>${paths[0]}</code>${paths.length > 1 && ` +${paths.length - 1}`}
${outcome && html`<span class="tag">${outcome}</span>`} <time>${time}</time></summary>
<p>${message}</p>
${diff.length > 0 && html`<pre class="diff">${diff.map((line) => html`<del>${line}</del>`)}</pre>`}
<p><b>Fix:</b> ${hint}</p>
<p class="quiet">id <code>${id}</code></p>
</details>`;
}
