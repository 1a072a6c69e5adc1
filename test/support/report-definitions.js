// The fields of openreports.io/v1alpha1 that patchguard writes. OPENREPORTS_CRDS names a folder with the real CRDs instead.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { definitionOf, integer, struct, text } from './definitions.js';

const list = (items) => ({ type: 'array', items });
const all = (names, type) => Object.fromEntries(names.split(' ').map((name) => [name, type]));
const result = struct(
  {
    ...all('source policy rule category message', text),
    result: { ...text, enum: ['pass', 'fail', 'warn', 'error', 'skip'] },
    severity: { ...text, enum: ['critical', 'high', 'low', 'medium', 'info'] },
    timestamp: struct(all('seconds nanos', integer), { required: ['seconds', 'nanos'] }),
    resources: list(struct(all('apiVersion kind namespace name uid', text))),
    properties: { type: 'object', additionalProperties: text },
  },
  { required: ['policy'] },
);
const root = struct({
  source: text,
  configuration: struct({ limits: struct({ maxResults: integer, statusFilter: list(text) }) }),
  summary: struct(all('pass fail warn error skip', integer)),
  results: list(result),
});

export function reportDefinitions() {
  const folder = process.env.OPENREPORTS_CRDS;
  if (folder) return readdirSync(folder).map((name) => parse(readFileSync(join(folder, name), 'utf8')));
  return Object.entries({ Report: 'Namespaced', ClusterReport: 'Cluster' }).map(([kind, scope]) => {
    const definition = definitionOf('openreports.io', kind, { v1alpha1: {} }, { scope });
    definition.spec.versions[0].schema.openAPIV3Schema = root;
    return definition;
  });
}
