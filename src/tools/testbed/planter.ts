import { field, type Json, type JsonObject, textField } from '../../engine/fields/json.js';
import type { PatchOperation } from '../../engine/fields/json-patch.js';
import { inLanes } from '../../engine/text/collections.js';
import type { Etcd } from './etcd.js';
import { plantInDefinition, plantInObject } from './plants.js';
import { keepUprooted, uproot, uprootOnceDeleting } from './uproot.js';

const LANES = 8;

/** Where etcd keeps a custom resource's objects. */
const keyOfResource = (group: string, plural: string): string => `${group}/${plural}/`;

/** Decides what one API server's writes get planted, and sees that no deletion waits for a plant. */
export class Planter {
  planted = 0;
  /** Those of the --foreign values that some CRD answers to. */
  readonly foreignSeen = new Set<string>();
  private readonly etcd: Etcd;
  private readonly foreign: readonly string[];
  private readonly onFailure: (error: unknown) => void;
  /** By the key of each custom resource, whether it is another project's. */
  private readonly isForeign = new Map<string, boolean>();

  constructor(etcd: Etcd, foreign: readonly string[], onFailure: (error: unknown) => void) {
    this.etcd = etcd;
    this.foreign = foreign;
    this.onFailure = onFailure;
  }

  /** For a call of the mutating hook. */
  async patchFor({ operation, object, oldObject, resource, options }: JsonObject): Promise<PatchOperation[]> {
    if (textField(resource, 'resource') === 'customresourcedefinitions')
      return this.define(field(object ?? oldObject, 'spec'), operation === 'DELETE' ? undefined : object);
    const resourceKey = keyOfResource(textField(resource, 'group'), textField(resource, 'resource'));
    const isForeign = this.isForeign.get(resourceKey);
    if (isForeign === undefined) return [];
    if (operation === 'UPDATE') return keepUprooted(oldObject, object);
    if (operation === 'CREATE') {
      this.planted++;
      return plantInObject(object, isForeign);
    }
    const place = ['namespace', 'name'].map((part) => textField(field(oldObject, 'metadata'), part));
    const key = resourceKey + place.filter(Boolean).join('/');
    if (textField(field(options, 'preconditions'), 'resourceVersion'))
      uprootOnceDeleting(this.etcd, key).catch(this.onFailure);
    else await uproot(this.etcd, key);
    return [];
  }

  /** With no `definition` the CRD is being deleted, and its objects with it, which no hook is told of. */
  private async define(spec: Json | undefined, definition: Json | undefined): Promise<PatchOperation[]> {
    const group = textField(spec, 'group');
    const kind = textField(field(spec, 'names'), 'kind');
    const plural = textField(field(spec, 'names'), 'plural');
    const resourceKey = keyOfResource(group, plural);
    if (!definition) {
      await inLanes(LANES, await this.etcd.keysUnder(resourceKey), (key) => uproot(this.etcd, key));
      return [];
    }
    const names = [group, kind, `${kind}.${group}`, `${plural}.${group}`].map((name) => name.toLowerCase());
    const fitting = this.foreign.filter((name) => names.includes(name.trim().toLowerCase()));
    for (const name of fitting) this.foreignSeen.add(name);
    this.isForeign.set(resourceKey, fitting.length > 0);
    return plantInDefinition(definition, fitting.length > 0);
  }
}
