import type { Case } from '../../engine/cases/case.js';
import { extentText, kindLabel, pathsText, toSeconds, userLabel } from '../../engine/cases/case-phrases.js';
import type { CaseView } from '../../engine/cases/case-view.js';
import { mistakeBehind } from '../../engine/cases/mistakes.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { objectLabel } from '../../engine/findings/finding.js';
import { DOUBTS } from '../../engine/loss/signature.js';
import { type Bug, isFact, isLossRule } from '../../engine/policy/vocabulary.js';
import { listed } from '../../engine/text/phrases.js';
import { lossDiff, stoppedText } from './loss-diff.js';
import type { Markup } from './markup.js';

const SIGNATURES: Readonly<Record<Bug, string>> = {
  'old-types': "a program removes a field that is another's",
  'assigned-whole': "a program removes several of another's entries of one map or list",
  'lost-hold': "a program removes another's finalizer or ownerReference while it sets something",
};

const lookUp = (table: Readonly<Record<string, string>>, key = ''): string | undefined =>
  Object.hasOwn(table, key) ? table[key] : undefined;

function whyOf({ rule, severity, reason, bug, doubt }: StoredFinding): string {
  const verdict = `It is ${severity === 'error' ? 'an error' : severity === 'info' ? 'only info' : 'a warning'}, with the reason ${reason}.`;
  if (!isLossRule(rule)) return `${verdict} This rule ${rule === 'timestamp-only' ? 'loses no data' : 'never blocks'}.`;
  if (severity !== 'error') {
    const why = lookUp({ ...DOUBTS, teardown: 'The object is being deleted or moved.' }, doubt);
    return why ? `${verdict} It is no error for the doubt ${doubt}: ${why}` : verdict;
  }
  if (isFact(reason)) return `${verdict} That is no guess: the value must stay, whoever owns it.`;
  const signature = lookUp(SIGNATURES, bug);
  return `${verdict}${signature ? ` It bears the signature of ${bug}: ${signature}.` : ''} That is a guess: one write cannot show what was meant.`;
}

function outcomeOf({ action, wouldDeny, mode }: StoredFinding): string {
  const what = action === 'logged' ? 'let through' : action;
  return `${what}${mode ? ` in ${mode} mode` : ''}${action === 'logged' && wouldDeny ? '; enforce mode would deny it' : ''}`;
}

const labelled = (facts: Record<string, string | undefined>): string[] =>
  Object.entries(facts).flatMap(([label, text]) => (text ? `${label}: ${text}` : []));

export function diffBlocks(finding: StoredFinding, markup: Markup, length: 'whole' | 'short'): string[] {
  const [diff, stopped] = [lossDiff(finding, length), stoppedText(finding)];
  if (diff.length === 0) return [];
  return stopped ? [markup.paragraph(stopped), markup.code(diff)] : [markup.code(diff, 'diff')];
}

/** A case, and one of its findings whole. It holds nothing that the log masks. */
export function explanation(found: Case, view: CaseView, finding: StoredFinding, markup: Markup): string {
  const { id, time, object, subresource, manager, pod, owners, sets = [], paths, message } = finding;
  const { what, fix } = mistakeBehind(finding);
  const commands = Object.values(view.commands);
  const state = view.open ? 'open' : view.severity === 'info' ? 'only info' : 'answered';
  return [
    markup.heading(`${view.rule}: ${userLabel(view.user)} on ${kindLabel(view)}`, 1),
    markup.list(
      labelled({
        Case: `${view.id}, ${state}`,
        Paths: pathsText(view, 4000),
        Seen: `${extentText(view)} The first was at ${toSeconds(view.firstTime)}.`,
        Objects: listed(found.few.objects.map(objectLabel), 400, view.openObjects || view.objects),
      }),
    ),
    markup.heading('The write', 2),
    markup.list(
      labelled({
        Finding: `${id}, at ${toSeconds(time)}`,
        Object: `${objectLabel(object)} (${object.apiVersion})${subresource && `, through /${subresource}`}`,
        Cluster: finding.cluster,
        Pod: pod,
        'Field manager': manager,
        [isLossRule(view.rule) ? 'Owners of what it removes' : 'Others']: owners.join(', '),
        Paths: isLossRule(view.rule) ? undefined : paths.join(', '),
        'It sets': sets.join(', '),
        Outcome: outcomeOf(finding),
      }),
    ),
    markup.paragraph(message),
    ...diffBlocks(finding, markup, 'whole'),
    markup.heading('Why it got this verdict', 2),
    markup.paragraph(whyOf(finding)),
    markup.heading('If this is not meant', 2),
    markup.list(labelled({ 'Likely cause': what, Fix: fix })),
    ...(commands.length > 0 ? [markup.heading('To answer it', 2), markup.code(commands)] : []),
  ].join('\n\n');
}
