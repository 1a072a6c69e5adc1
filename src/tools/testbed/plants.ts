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
import { parseExact, stringifyExact } from '../../engine/fields/json-text.js';
import type { Etcd } from './etcd.js';

const PLANT = 'patchguard.io/plant';
const SPEC_FIELD = 'patchguardPlant';
const VALUE = 'keep-me';
const MAX_CONFLICTS = 20;

export const PLANT_PATHS = [
  ...['labels', 'annotations', 'finalizers'].map((part) => `metadata.${part}["${PLANT}"]`),
  `spec.${SPEC_FIELD}`,
];

const add = (path: string, value: Json): PatchOperation => ({ op: 'add', path, value });
const finalizersOf = (object: Json | undefined): Json[] => listField(field(object, 'metadata'), 'finalizers');

/** Declares the planted field in each version of a CRD, as a newer release of that project might. */
export function plantInDefinition(definition: Json | undefined): PatchOperation[] {
  return listField(field(definition, 'spec'), 'versions').flatMap((version, at) => {
    const spec = ['schema', 'openAPIV3Schema', 'properties', 'spec'].reduce<Json | undefined>(field, version);
    const pointer = `/spec/versions/${at}/schema/openAPIV3Schema/properties/spec/properties/${SPEC_FIELD}`;
    return isObject(field(spec, 'properties')) ? add(pointer, { type: 'string' }) : [];
  });
}

export function plantInObject(object: Json | undefined, inSpec: boolean): PatchOperation[] {
  const metadata = objectField(object, 'metadata');
  return [
    ...['labels', 'annotations'].map((part) =>
      add(`/metadata/${part}`, { ...objectField(metadata, part), [PLANT]: VALUE }),
    ),
    add('/metadata/finalizers', [...finalizersOf(object).filter((each) => each !== PLANT), PLANT]),
    ...(inSpec && isObject(field(object, 'spec')) ? [add(`/spec/${SPEC_FIELD}`, VALUE)] : []),
  ];
}

/** A copy from before the deletion still has the finalizer, and the API server would refuse to take it back. */
export function keepUprooted(stored: Json | undefined, object: Json | undefined): PatchOperation[] {
  const at = finalizersOf(object).indexOf(PLANT);
  const isDeleting = textField(field(stored, 'metadata'), 'deletionTimestamp') !== '';
  return isDeleting && at >= 0 ? [{ op: 'remove', path: `/metadata/finalizers/${at}` }] : [];
}

/** Takes the finalizer off while the DELETE waits, so that the object goes just as it would have with no plant. */
export async function uproot(etcd: Etcd, { resource, oldObject }: JsonObject): Promise<void> {
  const metadata = field(oldObject, 'metadata');
  const parts = [
    textField(resource, 'group'),
    textField(resource, 'resource'),
    textField(metadata, 'namespace'),
    textField(metadata, 'name'),
  ];
  const key = parts.filter(Boolean).join('/');
  for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
    const found = await etcd.get(key);
    const stored = found && (parseExact(found.text) as JsonObject);
    if (!finalizersOf(stored).includes(PLANT)) return;
    const left = finalizersOf(stored).filter((each) => each !== PLANT);
    const uprooted = {
      ...stored,
      metadata: { ...objectField(stored, 'metadata'), finalizers: left.length > 0 ? left : undefined },
    };
    if (await etcd.put(key, stringifyExact(uprooted), found?.revision)) return;
  }
  throw new Error(`the planted finalizer of ${key} could not be taken off`);
}
