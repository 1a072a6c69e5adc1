import { isItem } from '../../fields/path.js';
import type { Evidence } from '../evidence.js';
import type { Loss, Sign } from '../loss.js';
import { type Reason, SILENT, warning } from '../reason.js';

/** A sign of a loss is never proof of one, so each of these is a warning at most. */
function signOf(sign: Sign, why: string, counts: (loss: Loss, evidence: Evidence) => boolean = () => true): Reason {
  return {
    name: sign,
    judge: (evidence) => (loss) => {
      if (loss.sign !== sign) return undefined;
      return counts(loss, evidence) ? warning(why) : SILENT;
    },
  };
}

/** The write sets something, and not only at the place of this loss. */
function isBusyElsewhere({ path, area }: Loss, evidence: Evidence): boolean {
  return evidence.setsAgainst(area).some((set) => set.path !== path);
}

export const unserved: Reason = signOf(
  'unserved',
  'This API version lacks the field, so the API server drops it before any webhook sees it. Write through a version that has it.',
);

/** Whoever wrote an atomic list last owns all of it, so being its owner excuses nothing here. */
export const hollowed: Reason = signOf(
  'hollowed',
  'An item is left with nothing in it, as when old types do not know its fields.',
  (_loss, { write, roles }) =>
    !roles.writerDeploys && write.stored.entries.some(({ manager }) => manager !== write.writer.manager),
);

/** To take items out and do nothing else is how a start-up taint is lifted. */
export const atomicItem: Reason = signOf(
  'atomic-item',
  "The list is atomic and another wrote it last, so this may be the writer's own.",
  (loss, evidence) => {
    const isFieldOfItem = !isItem(loss.path.at(-1)) && loss.how !== 'overwritten';
    const mostGo = evidence.lossesBeside(loss).length > 1 && !evidence.mostOfItsListSurvives(loss);
    return isFieldOfItem || mostGo || isBusyElsewhere(loss, evidence);
  },
);

export const embedded: Reason = signOf(
  'embedded',
  'It was inside a JSON or YAML string that the writer rendered afresh.',
);

export const defaulted: Reason = signOf(
  'defaulted',
  'The write may have left it out: a missing field comes back as its default.',
  (loss, evidence) =>
    isBusyElsewhere(loss, evidence) ||
    evidence.roles.writerDeploys ||
    evidence.policy.managers.wholesale(evidence.write.writer.manager),
);

export const repointed: Reason = signOf('repointed', 'The policy protects {path}, and another had set it.');
