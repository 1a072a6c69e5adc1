import { type Json, listField, textField } from '../fields/json.js';
import { compileDefinition, compileDocument, type KindSchema } from './openapi.js';
import type { Schema, Schemas } from './schema.js';

export const DEFINES_NOTHING = 'holds no CustomResourceDefinition with a served version, and no OpenAPI v3 document';

/** The kinds that a CRD, a list of them or a saved `/openapi/v3` document defines. Anything else defines none. */
export function kindsDefinedBy(record: Json): KindSchema[] {
  const kind = textField(record, 'kind');
  if (kind === 'CustomResourceDefinition') return compileDefinition(record);
  if (kind.endsWith('List')) return listField(record, 'items').flatMap(kindsDefinedBy);
  return textField(record, 'openapi').startsWith('3.') ? [...compileDocument(record)] : [];
}

/** Of two definitions of one kind and version, the later counts. */
export function schemasOf(kinds: readonly KindSchema[]): Schemas {
  const versions = new Map<string, Map<string, Schema>>();
  for (const { apiVersion, kind, schema } of kinds) {
    versions.set(apiVersion, (versions.get(apiVersion) ?? new Map<string, Schema>()).set(kind, schema));
  }
  return { of: (apiVersion, kind) => versions.get(apiVersion)?.get(kind) };
}
