import {
  field,
  isObject,
  type Json,
  type JsonObject,
  listField,
  objectField,
  textField,
  without,
} from '../fields/json.js';
import type { KeyNames } from '../fields/keyed-list.js';
import { InputError } from '../text/input-error.js';
import { printable } from '../text/phrases.js';
import { fieldsInRule } from './cel.js';
import type { Schema } from './schema.js';

export interface KindSchema {
  readonly apiVersion: string;
  readonly kind: string;
  readonly schema: Schema;
}

const TEXT = { type: 'string' };
const ANYTHING = { 'x-kubernetes-preserve-unknown-fields': true };

const names = (node: Json | undefined, key: string): string[] =>
  listField(node, key).filter((name) => typeof name === 'string');
const sorted = (texts: readonly string[]): string[] => [...new Set(texts)].sort();
const unlessEmpty = <Item>(list: Item[]): Item[] | undefined => (list.length > 0 ? list : undefined);
/** A set of one field couples nothing. */
const couplings = (sets: string[][]): string[][] | undefined =>
  unlessEmpty([...new Map(sets.filter((set) => set.length > 1).map((set) => [set.join('\n'), set])).values()]);

/** The API server wraps a reference in `allOf` to give it a default. */
function referenceOf(node: Json | undefined): string {
  const reference = textField(node, '$ref') || textField(listField(node, 'allOf')[0], '$ref');
  return reference.slice(reference.lastIndexOf('/') + 1);
}

/** As server-side apply reads it: the list type, or else the markers of a strategic merge patch. */
function keysOf(list: JsonObject): KeyNames | undefined {
  const type = textField(list, 'x-kubernetes-list-type');
  if (type === 'map') return sorted(names(list, 'x-kubernetes-list-map-keys'));
  if (type === 'set') return [];
  if (type || !textField(list, 'x-kubernetes-patch-strategy').includes('merge')) return undefined;
  return [textField(list, 'x-kubernetes-patch-merge-key')].filter(Boolean);
}

function unionsOf(struct: Json): string[][] {
  const choices = listField(struct, 'oneOf')
    .map((choice) => names(choice, 'required'))
    .filter((required) => required.length > 0);
  // What every choice requires, such as a `type`, is no member.
  const members = choices.map((required) => required.filter((name) => !choices.every((all) => all.includes(name))));
  const declared = listField(struct, 'x-kubernetes-unions').map((union) =>
    Object.keys(objectField(union, 'fields-to-discriminateBy')),
  );
  return [members.filter((own) => own.length === 1).flat(), ...declared].map(sorted);
}

/** What the API server adds to an embedded object when it publishes a CRD. */
function asEmbedded(node: JsonObject): JsonObject {
  return {
    ...node,
    properties: { ...objectField(node, 'properties'), apiVersion: TEXT, kind: TEXT, metadata: ANYTHING },
    required: [...names(node, 'required'), 'apiVersion', 'kind'],
  };
}

/** Compiles the kinds of one document. Equal nodes come out as one object. */
class Compiler {
  private readonly components: JsonObject;
  private readonly byContent = new Map<string, Schema>();
  private readonly ids = new Map<Schema, number>();
  private readonly byName = new Map<string, Schema>();
  /** The components being compiled, each with the object that stands for it inside itself. */
  private readonly unfinished = new Map<string, Schema | undefined>();

  constructor(components: JsonObject = {}) {
    this.components = components;
  }

  /** Metadata is the same in every kind, and a CRD does not describe it. */
  kind(root: JsonObject, isCustom: boolean): Schema {
    const properties = { ...without(objectField(root, 'properties'), ['metadata']), apiVersion: TEXT, kind: TEXT };
    const required = names(root, 'required').filter((name) => name !== 'metadata');
    return this.value({ ...without(root, ['x-kubernetes-embedded-resource']), properties, required }, isCustom);
  }

  private value(source: Json | undefined, isCustom: boolean): Schema {
    if (!isObject(source)) return this.shared({});
    const node = source['x-kubernetes-embedded-resource'] === true ? asEmbedded(source) : source;
    const parts = [node, ...listField(node, 'allOf')];
    const own = withoutUndefined({
      required: unlessEmpty(sorted(parts.flatMap((part) => names(part, 'required')))),
      default: defaultOf(node, isCustom),
      rules: couplings(
        listField(node, 'x-kubernetes-validations').map((each) => fieldsInRule(textField(each, 'rule'))),
      ),
      unions: couplings(parts.flatMap(unionsOf)),
    });
    const reference = referenceOf(node);
    if (!reference) return this.shared({ ...this.children(node, isCustom), ...own });
    const target = this.component(reference);
    return Object.keys(own).length === 0 ? target : this.shared({ ...target, ...own });
  }

  private children(node: JsonObject, isCustom: boolean): Schema {
    if (node.type === 'array') return withoutUndefined({ items: this.value(node.items, isCustom), keys: keysOf(node) });
    const properties = objectField(node, 'properties');
    const declared = Object.keys(properties).sort();
    const { additionalProperties } = node;
    if (additionalProperties && declared.length === 0) return { entries: this.value(additionalProperties, isCustom) };
    const isOpen = node['x-kubernetes-preserve-unknown-fields'] === true || Boolean(additionalProperties);
    if (declared.length === 0) {
      // An object with no properties keeps nothing in a CRD. In a built-in kind it is a RawExtension.
      if (isOpen || (node.type === 'object' && !isCustom)) return { isOpen: true };
      if (node.type !== 'object') return {};
    }
    const fields = new Map(declared.map((name) => [name, this.value(properties[name], isCustom)]));
    return isOpen ? { fields, isOpen } : { fields };
  }

  /** Only Go types are referred to by name, and JSONSchemaProps refers to itself. */
  private component(name: string): Schema {
    const known = this.byName.get(name);
    if (known) return known;
    if (this.unfinished.has(name)) {
      const standIn = this.unfinished.get(name) ?? {};
      this.unfinished.set(name, standIn);
      return standIn;
    }
    this.unfinished.set(name, undefined);
    const compiled = this.value(field(this.components, name), false);
    const standIn = this.unfinished.get(name);
    const schema = standIn ? Object.assign(standIn, compiled) : compiled;
    this.unfinished.delete(name);
    this.byName.set(name, schema);
    return schema;
  }

  private shared(schema: Schema): Schema {
    const { fields, entries, items, ...plain } = schema;
    const children = fields && [...fields].map(([name, child]) => [name, this.idOf(child)]);
    const content = JSON.stringify([plain, children, entries && this.idOf(entries), items && this.idOf(items)]);
    if (!this.byContent.has(content)) this.byContent.set(content, schema);
    return this.byContent.get(content) ?? schema;
  }

  private idOf(schema: Schema): number {
    if (!this.ids.has(schema)) this.ids.set(schema, this.ids.size);
    return this.ids.get(schema) ?? -1;
  }
}

function withoutUndefined(schema: Schema): Schema {
  return Object.fromEntries(Object.entries(schema).filter(([, part]) => part !== undefined));
}

/** Built-in kinds publish Go's zero values as defaults. An integer past 2^53 may have been rounded on its way here. */
function defaultOf({ default: value }: JsonObject, isCustom: boolean): Json | undefined {
  const isExact = typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  const isScalar = isExact || typeof value === 'string' || typeof value === 'boolean';
  return isScalar && (isCustom || value) ? value : undefined;
}

/** The kinds of object in one group version's document from `/openapi/v3`. Each is compiled when it is asked for. */
export function* compileDocument(document: Json): Generator<KindSchema> {
  const components = objectField(field(document, 'components'), 'schemas');
  const compiler = new Compiler(components);
  for (const [name, root] of Object.entries(components)) {
    // Lists and options have a kind too, but no ObjectMeta.
    if (!isObject(root) || !referenceOf(field(root.properties, 'metadata')).endsWith('.ObjectMeta')) continue;
    for (const id of listField(root, 'x-kubernetes-group-version-kind')) {
      const group = textField(id, 'group');
      const version = textField(id, 'version');
      const kind = textField(id, 'kind');
      // A CRD's component is named after its group, and any other after its Go package.
      const isCustom = name === [...group.split('.').reverse(), version, kind].join('.');
      yield { apiVersion: group ? `${group}/${version}` : version, kind, schema: compiler.kind(root, isCustom) };
    }
  }
}

/** The served versions of a CustomResourceDefinition, just as `compileDocument` finds them once it is installed. */
export function compileDefinition(definition: Json): KindSchema[] {
  const spec = objectField(definition, 'spec');
  const group = textField(spec, 'group');
  const kind = textField(spec.names, 'kind');
  const versions = listField(spec, 'versions');
  const refuse = (problem: string): never => {
    const name = printable(textField(field(definition, 'metadata'), 'name'));
    throw new InputError(`the CustomResourceDefinition ${name && `${name} `}${problem}`);
  };
  if (textField(definition, 'apiVersion') !== 'apiextensions.k8s.io/v1') refuse('must be apiextensions.k8s.io/v1');
  if (!group || !kind || versions.length === 0) refuse('needs spec.group, spec.names.kind and spec.versions');
  const compiler = new Compiler();
  return versions
    .filter((version) => field(version, 'served') === true)
    .map((version) => {
      const name = textField(version, 'name');
      const root = field(field(version, 'schema'), 'openAPIV3Schema');
      if (!name || !isObject(root)) return refuse('needs a name and schema.openAPIV3Schema in each version');
      return { apiVersion: `${group}/${name}`, kind, schema: compiler.kind(root, true) };
    });
}
