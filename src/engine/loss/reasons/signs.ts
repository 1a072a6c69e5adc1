import { isItem } from '../../fields/path.js';
import type { Evidence } from '../evidence.js';
import type { Loss, Sign } from '../loss.js';
import { info, type LossVerdict, type Reason, warning } from '../reason.js';

const WHY: Readonly<Record<Sign, string>> = {
  unserved:
    'This API version lacks the field, so the API server drops it before any webhook sees it. Write through a version that has it.',
  hollowed: 'An item is left with nothing in it, as when old types do not know its fields.',
  'atomic-item': "The list is atomic and another wrote it last, so this may be the writer's own.",
  embedded: 'It was inside a JSON or YAML string that the writer rendered afresh.',
  defaulted: 'The write may have left it out: a missing field comes back as its default.',
};

/** Being the owner excuses neither: an old version erases any field, and an atomic list is all its last writer's. */
export const whoeverOwnsIt: Reason = ({ sign }, { write, roles }) => {
  const isShared = (): boolean => write.stored.entries.some(({ manager }) => manager !== write.writer.manager);
  const holds = sign === 'unserved' || (sign === 'hollowed' && !roles.writerDeploys && isShared());
  return holds ? warning(sign, WHY[sign]) : undefined;
};

/** A sign is never proof. To take a few items out and do nothing else is how a start-up taint is lifted. */
export function judgeSign(loss: Loss, sign: Sign, evidence: Evidence): LossVerdict {
  const { roles, policy, write } = evidence;
  const isBusyElsewhere = evidence.setsAgainst(loss.area).some(({ path }) => path !== loss.path);
  const isFieldOfItem = !isItem(loss.path.at(-1)) && loss.how !== 'overwritten';
  const mostGo = evidence.lossesBeside(loss).length > 1 && !evidence.mostOfItsListSurvives(loss);
  const replaces = roles.writerDeploys || policy.managers.wholesale(write.writer.manager);
  const mayBeMeant = (sign === 'atomic-item' && !isFieldOfItem && !mostGo) || (sign === 'defaulted' && !replaces);
  return (mayBeMeant && !isBusyElsewhere ? info : warning)(sign, WHY[sign]);
}
