// CRDs for the very kinds and versions of a workload, so that every review has a schema that fits it.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { objectsOf } from '../test/support/chart-install.js';
import { definitionOf } from '../test/support/definitions.js';

const isStruct = (value) => typeof value === 'object' && !Array.isArray(value);
const claimsUnder = (claims, test) =>
  claims.flatMap((claim) => Object.entries(claim).flatMap(([key, inner]) => (test(key) ? inner : [])));

function inferList(lists, claims) {
  const items = infer(
    lists.flat(),
    claimsUnder(claims, (key) => key.startsWith('k:')),
  );
  const step = claims.flatMap(Object.keys).find((key) => /^[kv]:/.test(key));
  if (!step || !items.type) return { type: 'array', items };
  if (step.startsWith('v:')) return { type: 'array', items, 'x-kubernetes-list-type': 'set' };
  const keys = Object.keys(JSON.parse(step.slice(2)));
  items.required = [...new Set([...items.required, ...keys])];
  return { type: 'array', items, 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys };
}

/** From all values seen at one place, and the managedFields there. What is always there counts as required. */
function infer(seen, claims) {
  const values = seen.filter((value) => value !== undefined && value !== null);
  const types = new Set(values.map((value) => (Array.isArray(value) ? 'array' : typeof value)));
  if (types.size !== 1) return { 'x-kubernetes-preserve-unknown-fields': true };
  if (types.has('array')) return inferList(values, claims);
  if (!isStruct(values[0])) return { type: typeof values[0] };
  const names = [...new Set(values.flatMap(Object.keys))];
  if (names.some((name) => /\W/.test(name))) {
    return { type: 'object', additionalProperties: infer(values.flatMap(Object.values), []) };
  }
  const child = (name) =>
    infer(
      values.map((value) => value[name]),
      claimsUnder(claims, (key) => key === `f:${name}`),
    );
  return {
    type: 'object',
    properties: Object.fromEntries(names.map((name) => [name, child(name)])),
    required: names.filter((name) => values.every((value) => name in value)),
  };
}

function inferRoot(objects) {
  const entries = objects.flatMap(({ apiVersion, metadata }) =>
    (metadata.managedFields ?? []).filter((entry) => entry.apiVersion === apiVersion),
  );
  const contents = objects.map(({ apiVersion, kind, metadata, ...content }) => content);
  return infer(
    contents,
    entries.map(({ fieldsV1 }) => fieldsV1 ?? {}),
  );
}

function readDefinitions(path) {
  const inFolder = () =>
    readdirSync(path)
      .filter((name) => /\.(ya?ml|json)$/.test(name))
      .map((name) => join(path, name));
  return (statSync(path).isDirectory() ? inFolder() : [path])
    .flatMap((file) => objectsOf(readFileSync(file, 'utf8')))
    .flatMap((object) => object.items ?? object)
    .filter(({ kind }) => kind === 'CustomResourceDefinition');
}

/** The CRDs at `paths`, and an inferred schema for each kind and version that neither they nor `served` have. */
export function workloadDefinitions(requests, paths, served) {
  // No object is stored, so nothing needs converting.
  const given = paths.flatMap(readDefinitions).map((crd) => ({ ...crd, spec: { ...crd.spec, conversion: undefined } }));
  const definitions = new Map(given.map((crd) => [crd.metadata.name, crd]));
  const custom = requests.filter(({ kind: { group, version } }) => group && !served[`apis/${group}/${version}`]);
  let inferred = 0;
  for (const id of new Set(custom.map(({ kind }) => JSON.stringify(kind)))) {
    const own = custom.filter(({ kind }) => JSON.stringify(kind) === id);
    const [{ group, version, kind }, plural] = [own[0].kind, own[0].resource.resource];
    const name = `${plural}.${group}`;
    const metadata = { name, annotations: { 'api-approved.kubernetes.io': 'unapproved' } };
    const definition = definitions.get(name) ?? {
      ...definitionOf(group, kind, {}, { names: { kind, plural } }),
      metadata,
    };
    const { versions } = definition.spec;
    if (versions.some((each) => each.name === version)) continue;
    const openAPIV3Schema = inferRoot(own.flatMap(({ object, oldObject }) => [object, oldObject]));
    versions.push({ name: version, served: true, storage: versions.length === 0, schema: { openAPIV3Schema } });
    definitions.set(name, definition);
    inferred++;
  }
  return { definitions: [...definitions.values()], inferred };
}
