import { type JsonObject, textField } from '../../engine/fields/json.js';
import { splitApiVersion } from '../../engine/shape/api-version.js';
import { groupBy } from '../../engine/text/collections.js';
import { InputError } from '../../engine/text/input-error.js';
import { listed, printable } from '../../engine/text/phrases.js';
import { asManifest } from '../../engine/write/from-objects.js';
import { type ReadObserver, readRecords } from './records.js';
import { displayName } from './text-file.js';

export interface Manifest {
  readonly object: JsonObject;
  /** Group, kind and name. */
  readonly key: string;
  readonly namespace: string;
  readonly label: string;
}

export interface Pairing {
  readonly pairs: readonly (readonly [before: Manifest, after: Manifest])[];
  readonly onlyBefore: readonly Manifest[];
  readonly onlyAfter: readonly Manifest[];
}

function describe(object: JsonObject): Manifest {
  const kind = textField(object, 'kind');
  const name = textField(object.metadata, 'name');
  const namespace = textField(object.metadata, 'namespace');
  const key = JSON.stringify([splitApiVersion(textField(object, 'apiVersion')).group, kind, name]);
  return { object, key, namespace, label: printable(`${kind} ${namespace && `${namespace}/`}${name}`) };
}

export async function readManifests(file: string, observer: ReadObserver): Promise<Manifest[]> {
  const found = new Map<string, Manifest>();
  for await (const object of readRecords(file, { sort: 'manifests', read: asManifest }, observer)) {
    const manifest = describe(object);
    const place = manifest.key + manifest.namespace;
    if (found.has(place)) throw new InputError(`${displayName(file)} holds ${manifest.label} twice`);
    found.set(place, manifest);
  }
  if (found.size === 0) throw new InputError(`${displayName(file)} holds no Kubernetes object`);
  return [...found.values()];
}

/** By kind, namespace and name. A manifest may leave its namespace out, where that leaves no doubt. */
export function pairUp(befores: readonly Manifest[], afters: readonly Manifest[]): Pairing {
  const byKey = groupBy(befores, ({ key }) => key);
  const pairs: [Manifest, Manifest][] = [];
  for (const after of afters) {
    const namesakes = byKey.get(after.key) ?? [];
    const exact = namesakes.filter(({ namespace }) => namespace === after.namespace);
    const [before, ...others] =
      exact.length > 0 ? exact : namesakes.filter(({ namespace }) => !namespace || !after.namespace);
    if (!before) continue;
    if (others.length > 0) {
      throw new InputError(
        `${after.label} has no namespace, and could be ${listed(namesakes.map(({ label }) => label))}`,
      );
    }
    if (before.object.apiVersion !== after.object.apiVersion) {
      throw new InputError(
        `${after.label} has another apiVersion in each file; export the old one in the new one's version`,
      );
    }
    pairs.push([before, after]);
  }
  const paired = new Set(pairs.flat());
  const unpaired = (manifests: readonly Manifest[]): Manifest[] =>
    manifests.filter((manifest) => !paired.has(manifest));
  return { pairs, onlyBefore: unpaired(befores), onlyAfter: unpaired(afters) };
}
