import { field, isObject, isZero, type Json, listField, objectField } from '../../fields/json.js';
import type { Step } from '../../fields/path.js';
import { groupBy } from '../../text/collections.js';
import { type Evidence, swapsText } from '../evidence.js';
import type { Loss } from '../loss.js';
import { error, type LossVerdict, type Reason, warning } from '../reason.js';

function countValues(value: Json): number {
  if (!isObject(value)) return isZero(value) ? 0 : 1;
  return Object.values(value).reduce<number>((sum, inner) => sum + countValues(inner), 0);
}

const countFields = (losses: readonly Loss[]): number => new Set(losses.map(({ path }) => path[1])).size;

/** Counters, flags and failures come and go in a healthy status. */
function weighs({ policy }: Evidence, section: string, key: string, value: Json | undefined): boolean {
  if (isZero(value)) return false;
  return (
    section !== 'status' || ((typeof value === 'string' || typeof value === 'object') && !policy.fields.failures(key))
  );
}

/** All of `spec` or `status` goes, or three fields or more that are over half of it. */
function mostlyGoes(evidence: Evidence, section: string, emptying: readonly Loss[]): boolean {
  const { update, stored } = evidence.write;
  const before = objectField(update.before, section);
  const after = field(update.after, section);
  const held = new Set<Step | undefined>(
    Object.keys(before).filter((key) => weighs(evidence, section, key, before[key])),
  );
  const lost = emptying.filter(({ path }) => held.has(path[1]));
  if (lost.length === 0 || evidence.switches([section])) return false;

  if (countFields(lost) === held.size && Object.keys(before).every((key) => isZero(field(after, key)))) {
    if (held.size > 1) return true;
    // A lone field may give way to another member of a union or, in status, be an operation that has ended.
    if (section === 'spec' && isZero(after) && countValues(before) > 1) return true;
  }
  // What nobody owns, the API server filled in, and it fills it in again.
  const owned = countFields(stored.tracked ? lost.filter((loss) => evidence.ownersOf(loss).owners.length > 0) : lost);
  return owned >= 3 && owned > held.size / 2;
}

/** A controller that starts over for a new generation, or keeps its conditions, knows what it is doing. */
function looksLikeReset({ write: { update } }: Evidence): boolean {
  const generation = ({ status }: typeof update.before): number => Number(field(status, 'observedGeneration') ?? 0);
  const hasConditions = ({ status }: typeof update.before): boolean => listField(status, 'conditions').length > 0;
  return (
    generation(update.after) > generation(update.before) ||
    (hasConditions(update.before) && hasConditions(update.after))
  );
}

/** A sibling's old value starts its name, as `S3` does `s3Bucket`, or a validation rule may force it out. */
function mayLeaveUnion(loss: Loss, evidence: Evidence): boolean {
  const words = evidence.remember(
    'old values',
    loss.parent,
    ({ changes }) => new Set(changes.filter(swapsText).map(({ before }) => String(before).toLowerCase())),
  );
  const name = String(loss.path.at(-1)).slice(0, 64);
  const ends = [...name.matchAll(/(?<=.)(?=[A-Z]|$)/g)];
  return ends.some(({ index }) => words.has(name.slice(0, index).toLowerCase())) || evidence.isCoupled(loss);
}

/** Another's: the writer is known, and the owner is neither a stand-in nor kin. */
const isStrangers = (loss: Loss, evidence: Evidence): boolean =>
  evidence.write.writer.manager !== '' &&
  evidence.ownersOf(loss).others.some((owner) => evidence.roles.isStranger(owner));

type Judge = (loss: Loss) => LossVerdict | undefined;
const warns =
  (why: string): Judge =>
  () =>
    warning('collapse', why);

function judgeEntries(evidence: Evidence, section: string, emptying: readonly Loss[]): Judge | undefined {
  const { write, roles } = evidence;
  const entries = Object.keys(objectField(write.update.before, section)).length;
  if (entries < 2 || countFields(emptying) < entries || !emptying.every((loss) => evidence.isEntry(loss)))
    return undefined;
  if (write.shape.isSecret([section]) && emptying.every((loss) => loss.how === 'emptied' && evidence.isOwn(loss)))
    return warns('Every value of the Secret is left blank.');
  const personReplacesThem = roles.writerIsPerson && !isZero(field(write.update.after, section));
  if (roles.writerDeploys || personReplacesThem) return undefined;
  return (loss) => (isStrangers(loss, evidence) ? error('collapse', `All of ${section} goes.`) : undefined);
}

function judgeStruct(evidence: Evidence, section: string, emptying: readonly Loss[]): Judge | undefined {
  const { write, roles } = evidence;
  if (!mostlyGoes(evidence, section, emptying)) return undefined;
  if (roles.writerDeploys) {
    const isPruned = (loss: Loss): boolean =>
      write.writer.applies &&
      section === 'spec' &&
      !evidence.isBlank(loss) &&
      evidence.ownersOf(loss).others.length === 0;
    const why = 'The apply leaves out most of the spec that this manager applied before.';
    return (loss) => (isPruned(loss) ? warning('collapse', why) : undefined);
  }
  if (write.stored.tracked && write.stored.entries.every(({ manager }) => roles.isKin(manager)))
    return warns(`Most of ${section} goes, but no other program manages the object.`);
  if (emptying.every((loss) => mayLeaveUnion(loss, evidence)))
    return warns(`Most of ${section} goes, in what may be the switch of a union.`);
  const mayReset = section === 'status' && looksLikeReset(evidence);
  return (loss) =>
    mayReset && !isStrangers(loss, evidence)
      ? warning('collapse', 'Most of status goes, in what may be a deliberate reset.')
      : error('collapse', `Most or all of ${section} goes.`);
}

/** Nobody means to lose nearly all of a spec, a status or a top-level map of entries, even their own. */
export const collapse: Reason = (loss, evidence, standing) => {
  // A Go struct that is no pointer leaves `{}` behind.
  const emptiesItsField = ({ path: [top, name], area, sign }: Loss): boolean => {
    const left = field(field(evidence.write.update.after, String(top)), String(name));
    return !sign && area !== 'metadata' && name !== undefined && evidence.remember('zero', left, isZero);
  };
  const bySection = evidence.remember('emptying', standing, () =>
    groupBy(standing.filter(emptiesItsField), ({ path }) => String(path[0])),
  );
  const judge = evidence.remember('collapse', String(loss.path[0]), (section) =>
    (section === 'spec' || section === 'status' ? judgeStruct : judgeEntries)(
      evidence,
      section,
      bySection.get(section) ?? [],
    ),
  );
  const verdict = judge && emptiesItsField(loss) ? judge(loss) : undefined;
  const isSpared = verdict?.severity === 'error' && evidence.roles.writerIsKubernetes;
  return isSpared ? { ...verdict, severity: 'warning', doubt: 'kubernetes' } : verdict;
};
