import type { Parent } from '../../fields/diff.js';
import { field } from '../../fields/json.js';
import { formatPath, isItem, type Path } from '../../fields/path.js';
import { once } from '../../text/collections.js';
import { oneThingAmong } from '../evidence.js';
import { inMetadata } from '../loss.js';
import { excuse, info, type Reason, SILENT, warning } from '../reason.js';

/** One annotation is all that the write loses: that is how a trigger is consumed. */
export const consumed: Reason = excuse('consumed', (_evidence, standing) => {
  const plain = standing.filter(({ sign }) => !sign);
  return (loss) => inMetadata(loss, 'annotations') && plain.length === 1 && plain[0] === loss;
});

/** An ownerReference gives way to that of the controller which adopts the object. */
export const newController: Reason = excuse('new-controller', () => {
  const gainsController = once(({ changes }: Parent) =>
    changes.some(({ before, after }) => before === undefined && field(after, 'controller') === true),
  );
  return (loss) => inMetadata(loss, 'ownerReferences') && gainsController(loss.parent);
});

/** The lists that a path leads through. */
const listsOn = (path: Path): string[] =>
  path.flatMap((step, at) => (isItem(step) ? formatPath(path.slice(0, at)) : []));

/** A person at kubectl names what goes, except that a merge patch replaces each list that it touches. */
export const namedByPerson: Reason = {
  name: 'hand-over',
  judge(evidence) {
    const { managers } = evidence.policy;
    const { manager } = evidence.write.writer;
    if (!managers.interactive(manager)) return () => undefined;
    const rewritten = new Set(
      managers.listRewriting(manager) ? evidence.sets.flatMap(({ path }) => listsOn(path)) : [],
    );
    return (loss) => {
      if (!loss.sign && evidence.rewritesItsList(loss)) return undefined;
      const mayBeUnnamed = loss.how !== 'replaced' && listsOn(loss.path).some((list) => rewritten.has(list));
      return mayBeUnnamed
        ? warning('A merge patch replaces a whole list, with only the items and fields that it repeats.')
        : SILENT;
    };
  },
};

/** The parts of one program pass single things on: one loop begins a condition, and another ends it. */
export const handedOn: Reason = {
  name: 'handed-on',
  judge(evidence, standing) {
    const oneThing = oneThingAmong(standing, evidence);
    return (loss) => {
      if (!oneThing.has(loss) || !evidence.stake(loss).others.every((owner) => evidence.roles.isKin(owner)))
        return undefined;
      return evidence.isOwnAs(evidence.knownManagers, loss)
        ? SILENT
        : info('By their names, the writer and the owner are parts of one program.');
    };
  },
};
