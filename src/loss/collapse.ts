import { field, isObject, isZero, type Json, listField, objectField } from '../fields/json.js';
import type { Step } from '../fields/path.js';
import { undeclaredLosses } from './declared.js';
import type { Evidence, Fact } from './evidence.js';
import type { Loss } from './losses.js';
import { isSwitchedOut } from './union.js';
import { error, type Judge, warning } from './verdict.js';

function countValues(value: Json): number {
  if (!isObject(value)) return isZero(value) ? 0 : 1;
  return Object.values(value).reduce<number>((sum, inner) => sum + countValues(inner), 0);
}

/** Counters, flags and failures come and go in a healthy status. */
function weighs({ scene }: Evidence, section: Step, key: string, value: Json): boolean {
  if (isZero(value)) return false;
  if (section !== 'status') return true;
  return (typeof value === 'string' || typeof value === 'object') && !scene.policy.fields.failures(key);
}

const fieldsLeftEmpty: Fact<Step | undefined, Set<Step | undefined>> = ({ scene: { write } }, section) => {
  const [before, after] = [
    objectField(write.update.before, String(section)),
    objectField(write.update.after, String(section)),
  ];
  return new Set(Object.keys(before).filter((key) => isZero(field(after, key))));
};

/** The loss leaves nothing of its top-level field. A Go struct that is no pointer leaves `{}` behind. */
function emptiesItsField({ path }: Loss, evidence: Evidence): boolean {
  return evidence.know(fieldsLeftEmpty, path[0]).has(path[1]);
}

const fieldLosses: Fact<Step, Loss[]> = (evidence, section) =>
  evidence.know(undeclaredLosses).filter((loss) => loss.path[0] === section && emptiesItsField(loss, evidence));

const countFields = (losses: readonly Loss[]): number => new Set(losses.map(({ path }) => path[1])).size;

/** All of `spec` or `status` goes, or three fields or more that are over half of it. */
export const mostlyGoes: Fact<string, boolean> = (evidence, section) => {
  const { update, stored } = evidence.scene.write;
  const before = objectField(update.before, section);
  const held = new Set<Step | undefined>(
    Object.keys(before).filter((key) => weighs(evidence, section, key, before[key] ?? null)),
  );
  const lost = evidence.know(fieldLosses, section).filter(({ path }) => held.has(path[1]));
  if (lost.length === 0 || lost.some((loss) => isSwitchedOut(loss, evidence))) return false;

  if (countFields(lost) === held.size && evidence.know(fieldsLeftEmpty, section).size === Object.keys(before).length) {
    if (held.size > 1) return true;
    // A lone field may give way to another member of a union or, in status, be an operation that has ended.
    if (section === 'spec' && isZero(update.after.spec) && countValues(before) > 1) return true;
  }
  // What nobody owns, the API server filled in, and it fills it in again after the mutating hook.
  const owned = countFields(stored.tracked ? lost.filter((loss) => evidence.stake(loss).owners.length > 0) : lost);
  return owned >= 3 && owned > held.size / 2;
};

export const allDataGoes: Fact<void, boolean> = (evidence) => {
  const keys = Object.keys(objectField(evidence.scene.write.update.before, 'data'));
  return keys.length > 0 && countFields(evidence.know(fieldLosses, 'data')) === keys.length;
};

/** Surely another's: the writer is known, and the owner is no stand-in. */
function isAnothers(loss: Loss, evidence: Evidence): boolean {
  const { writer, policy } = evidence.scene;
  return writer.manager !== '' && !evidence.stake(loss).others.every(policy.managers.standIns);
}

/** A controller that starts over for a new generation, or keeps its conditions, knows what it is doing. */
const looksLikeReset: Fact<void, boolean> = ({ scene: { write } }) => {
  const [before, after] = [field(write.update.before, 'status'), field(write.update.after, 'status')];
  const generation = (status: Json | undefined): number => {
    const observed = field(status, 'observedGeneration');
    return typeof observed === 'number' ? observed : 0;
  };
  const hasConditions = (status: Json | undefined): boolean => listField(status, 'conditions').length > 0;
  return generation(after) > generation(before) || (hasConditions(before) && hasConditions(after));
};

export const collapse: Judge = (loss, evidence) => {
  const [section] = loss.path;
  if (!emptiesItsField(loss, evidence) || evidence.scene.isDeclarative) return undefined;
  if (section === 'data') {
    return evidence.know(allDataGoes) && isAnothers(loss, evidence) ? error('All of data goes.') : undefined;
  }
  if ((section !== 'spec' && section !== 'status') || !evidence.know(mostlyGoes, section)) return undefined;
  if (section === 'status' && evidence.know(looksLikeReset) && !isAnothers(loss, evidence)) {
    return warning('Most of status goes, in what may be a deliberate reset.');
  }
  return error(`Most or all of ${section} goes.`);
};
