import { field, isObject, isZero, type Json, listField, objectField } from '../../fields/json.js';
import type { Step } from '../../fields/path.js';
import { groupBy, once } from '../../text/collections.js';
import type { Evidence } from '../evidence.js';
import type { Loss } from '../loss.js';
import { error, type Reason, type Verdict, warning } from '../reason.js';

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
  const [before, after] = [objectField(update.before, section), field(update.after, section)];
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
  const owned = countFields(stored.tracked ? lost.filter((loss) => evidence.stake(loss).owners.length > 0) : lost);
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

/** Surely another's: the writer is known, and the owner is no stand-in. */
function isAnothers(loss: Loss, evidence: Evidence): boolean {
  return evidence.write.writer.manager !== '' && !evidence.stake(loss).others.every(evidence.policy.managers.standIns);
}

function onlyKinManageIt({ write, roles }: Evidence): boolean {
  return write.stored.tracked && write.stored.entries.every(({ manager }) => roles.isKin(manager));
}

type Judge = (loss: Loss) => Verdict | undefined;
const NO_COLLAPSE: Judge = () => undefined;

function judgeEntries(evidence: Evidence, section: string, emptying: readonly Loss[]): Judge {
  const { write, roles } = evidence;
  const allGo = countFields(emptying) === Object.keys(objectField(write.update.before, section)).length;
  const personReplacesThem = roles.writerIsPerson && !isZero(field(write.update.after, section));
  if (!allGo || roles.writerDeploys || personReplacesThem || onlyKinManageIt(evidence)) return NO_COLLAPSE;
  return (loss) => (isAnothers(loss, evidence) ? error(`All of ${section} goes.`) : undefined);
}

function judgeStruct(evidence: Evidence, section: string, emptying: readonly Loss[]): Judge {
  if (!mostlyGoes(evidence, section, emptying)) return NO_COLLAPSE;
  if (evidence.roles.writerDeploys) {
    const isPruned = (loss: Loss): boolean =>
      evidence.write.writer.applies &&
      section === 'spec' &&
      !evidence.isBlank(loss) &&
      evidence.stake(loss).others.length === 0;
    return (loss) =>
      isPruned(loss) ? warning('The apply leaves out most of the spec that this manager applied before.') : undefined;
  }
  if (onlyKinManageIt(evidence))
    return () => warning(`Most of ${section} goes, but no other program manages the object.`);
  if (emptying.every((loss) => evidence.isNamedBySibling(loss) || evidence.isCoupled(loss)))
    return () => warning(`Most of ${section} goes, in what may be the switch of a union.`);
  const mayReset = section === 'status' && looksLikeReset(evidence);
  return (loss) =>
    mayReset && !isAnothers(loss, evidence)
      ? warning('Most of status goes, in what may be a deliberate reset.')
      : error(`Most or all of ${section} goes.`);
}

/** Nobody means to lose nearly all of a spec, a status or a top-level map of entries, even their own. */
export const collapse: Reason = {
  name: 'collapse',
  mayBeInvalid: true,
  judge(evidence, standing) {
    const { after } = evidence.write.update;
    // A Go struct that is no pointer leaves `{}` behind.
    const fieldsLeft = once(
      (section: Step | undefined) =>
        new Set<Step | undefined>(
          Object.entries(objectField(after, String(section))).flatMap(([key, value]) => (isZero(value) ? [] : key)),
        ),
    );
    const emptiesItsField = ({ path, area, sign }: Loss): boolean =>
      !sign && area !== 'metadata' && path.length > 1 && !fieldsLeft(path[0]).has(path[1]);
    const bySection = groupBy(standing.filter(emptiesItsField), ({ path }) => String(path[0]));
    const judgeOf = once((section: string): Judge => {
      const emptying = bySection.get(section) ?? [];
      if (section === 'spec' || section === 'status') return judgeStruct(evidence, section, emptying);
      return emptying.every((loss) => evidence.isEntry(loss)) ? judgeEntries(evidence, section, emptying) : NO_COLLAPSE;
    });
    return (loss) => (emptiesItsField(loss) ? judgeOf(String(loss.path[0]))(loss) : undefined);
  },
};
