import { kindLabel, userLabel } from '../../engine/cases/case-phrases.js';
import type { CaseDecision } from '../../engine/cases/decision-for-case.js';
import { HARMS, isLossRule, isRemovalRule } from '../../engine/policy/vocabulary.js';
import { counted, listed } from '../../engine/text/phrases.js';

const ALL = Number.POSITIVE_INFINITY;

const VERBS = {
  removal: { allow: 'remove', protect: 'removing' },
  overwrite: { allow: 'overwrite', protect: 'overwriting' },
  deletion: { allow: 'delete', protect: 'deleting' },
};

/** What a decision will do, for a person to read before it is made. */
export function coverage(
  { verb, found, paths = [], scope, against, leftOpen, outranked }: CaseDecision,
  expires: string | undefined,
): string[] {
  const user = userLabel(found.user);
  const named = listed(paths, ALL);
  const isLoss = isLossRule(found.rule);
  const harms =
    verb === 'protect'
      ? against
      : HARMS.filter((harm) => harm === (isRemovalRule(found.rule) ? 'removal' : found.rule));
  const doing = listed(harms.map((harm) => VERBS[harm][verb])).replace(' and ', ' or ');
  const effect = doing
    ? `${verb === 'allow' ? `lets ${user}` : `keeps ${user} from`} ${doing}${named && ` ${named} ${harms[0] === 'removal' ? 'from' : 'in'}`}`
    : `silences ${found.rule} for ${user}${named && ` at ${named}`} on`;
  const where = scope.namespace ? `in the namespace ${scope.namespace}` : 'in every namespace';
  return [
    `This ${effect} any ${kindLabel(found)}${scope.name === undefined ? '' : ` named ${scope.name}`}, ${where}, ${expires ? `until ${expires}` : 'for good'}.`,
    `Case ${found.id} has ${counted(found.amounts.caseWrites, 'write')} to ${counted(found.objects, 'object')} so far.`,
    verb === 'allow' && isLoss && 'What it allows is no longer recorded, and cannot be restored.',
    verb === 'protect' && found.sample.mode === 'dry-run' && 'It was seen in dry-run mode, which blocks nothing.',
    leftOpen.length > 0 && `It leaves ${listed(leftOpen)} open.`,
    isLoss && !found.paths.isComplete && 'Some findings had more paths than were recorded, and those stay open.',
    outranked.length > 0 && `An allow entry outranks it for ${listed(outranked)}, until that expires or is deleted.`,
  ].filter((sentence) => typeof sentence === 'string');
}
