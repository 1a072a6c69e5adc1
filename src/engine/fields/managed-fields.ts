import { field, isObject, type Json, type JsonObject, listField, objectField, textField } from './json.js';

/** One entry of `metadata.managedFields`. */
export interface Entry {
  readonly manager: string;
  readonly operation: string;
  readonly subresource: string;
  readonly apiVersion: string;
  readonly time: string;
  readonly fields: JsonObject;
  readonly source: JsonObject;
}

/** The entry in which earlier releases kept their marks. It owns no real field, and stays until a person lifts it. */
export const isMark = (entry: Json): boolean => textField(entry, 'manager') === 'patchguard-mark';

export function managedFieldsOf(object: Json | undefined): Json[] {
  return listField(field(object, 'metadata'), 'managedFields');
}

/** The entries of real writers. */
export function entriesOf(managedFields: readonly Json[]): Entry[] {
  return managedFields
    .filter(isObject)
    .map((source) => ({
      manager: textField(source, 'manager'),
      operation: textField(source, 'operation'),
      subresource: textField(source, 'subresource'),
      apiVersion: textField(source, 'apiVersion'),
      time: textField(source, 'time'),
      fields: objectField(source, 'fieldsV1'),
      source,
    }))
    .filter((entry) => entry.operation !== '' && !isMark(entry.source));
}

/** The same entry in another version of the object. The API server sorts entries by time, so position says nothing. */
export function counterpart(entry: Entry, others: readonly Entry[]): Entry | undefined {
  return others.find(
    (other) =>
      other.manager === entry.manager &&
      other.operation === entry.operation &&
      other.subresource === entry.subresource &&
      (entry.operation === 'Apply' || other.apiVersion === entry.apiVersion),
  );
}
