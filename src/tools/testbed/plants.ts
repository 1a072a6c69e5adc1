// Data that stands for another controller's, for an operator to keep or to trample.
import {
  field,
  isObject,
  type Json,
  type JsonObject,
  listField,
  objectField,
  textField,
} from '../../engine/fields/json.js';
import type { PatchOperation } from '../../engine/fields/json-patch.js';
import { PLANT } from '../replay/suite-guard.js';

const VALUE = 'keep-me';
const TIME = '2000-01-01T00:00:00Z';
const CONDITION = { type: PLANT.condition, status: 'True', reason: 'Planted', message: VALUE };
const TIMES = { lastTransitionTime: TIME, lastUpdateTime: TIME, lastHeartbeatTime: TIME };

const add = (path: string, value: Json): PatchOperation => ({ op: 'add', path, value });
const propertyOf = (schema: Json | undefined, name: string): JsonObject =>
  objectField(field(schema, 'properties'), name);
const hasRules = (schema: Json | undefined): boolean => listField(schema, 'x-kubernetes-validations').length > 0;

export const finalizersOf = (object: Json | undefined): Json[] => listField(field(object, 'metadata'), 'finalizers');

/** Undefined where the schema might refuse it. */
function conditionFor(list: JsonObject): JsonObject | undefined {
  const known = Object.entries({ ...CONDITION, ...TIMES }).filter(([name, value]) => {
    const { type, enum: words = [value] } = propertyOf(list.items, name);
    return type === 'string' && Array.isArray(words) && words.includes(value);
  });
  const condition = Object.fromEntries(known);
  const isWhole = ['type', ...listField(list.items, 'required')].every((name) => String(name) in condition);
  return isWhole && !hasRules(list) && !hasRules(list.items) ? condition : undefined;
}

/** A CREATE cannot set status. As a default, the condition is there all the same from the operator's first read. */
function plantCondition(status: JsonObject, pointer: string): PatchOperation[] {
  const list = propertyOf(status, 'conditions');
  const condition = conditionFor(list);
  if (!condition) return [];
  const given = field(status.default, 'conditions') ?? list.default;
  const others = Array.isArray(given) ? given.filter((each) => textField(each, 'type') !== PLANT.condition) : [];
  const conditions = [...others, condition];
  const needsMore = listField(status, 'required').some((name) => name !== 'conditions');
  const inList = add(`${pointer}/properties/conditions/default`, conditions);
  if (needsMore && !status.default) return [inList];
  return [inList, add(`${pointer}/default`, { ...objectField(status, 'default'), conditions })];
}

/** Gives each version of a CRD the planted condition and, as a newer release of a foreign project might, a spec field. */
export function plantInDefinition(definition: Json | undefined, withField: boolean): PatchOperation[] {
  return listField(field(definition, 'spec'), 'versions').flatMap((version, at) => {
    const schema = field(field(version, 'schema'), 'openAPIV3Schema');
    const pointer = `/spec/versions/${at}/schema/openAPIV3Schema/properties`;
    const takesField = withField && isObject(propertyOf(schema, 'spec').properties);
    return [
      ...plantCondition(propertyOf(schema, 'status'), `${pointer}/status`),
      ...(takesField ? [add(`${pointer}/spec/properties/${PLANT.field}`, { type: 'string' })] : []),
    ];
  });
}

/** The API server prunes the spec field where the CRD lacks it. */
export function plantInObject(object: Json | undefined, withField: boolean): PatchOperation[] {
  const metadata = objectField(object, 'metadata');
  return [
    ...['labels', 'annotations'].map((part) =>
      add(`/metadata/${part}`, { ...objectField(metadata, part), [PLANT.key]: VALUE }),
    ),
    add('/metadata/finalizers', [...finalizersOf(object).filter((each) => each !== PLANT.key), PLANT.key]),
    ...(withField && isObject(field(object, 'spec')) ? [add(`/spec/${PLANT.field}`, VALUE)] : []),
  ];
}
