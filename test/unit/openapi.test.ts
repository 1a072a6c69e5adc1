import { describe, expect, test } from 'vitest';
import { fieldsInRule } from '../../src/engine/shape/cel.js';
import { compileDefinition, compileDocument } from '../../src/engine/shape/openapi.js';
import { definitionOf, EVERYTHING, integer, struct, text } from '../support/definitions.js';

const specOf = (spec) =>
  compileDefinition(definitionOf('a.example', 'Thing', { v1: spec }))[0].schema.fields.get('spec');
const fields = (byName) => new Map(Object.entries(byName));

describe('a CRD', () => {
  const spec = specOf(EVERYTHING);

  test.each([
    ['name', { default: '' }],
    ['enabled', { default: false }],
    ['size', { default: 0 }],
    ['port', { default: 'http' }],
    ['note', {}],
    ['empty', { fields: fields({}) }],
    ['anything', { isOpen: true }],
    ['values', { fields: fields({ known: {} }), isOpen: true }],
    ['labels', { entries: {} }],
    ['zones', { items: {}, keys: [] }],
    ['taints', { items: { fields: fields({ key: {}, value: {} }) } }],
    [
      'ports',
      {
        keys: ['port', 'protocol'],
        items: { fields: fields({ port: {}, protocol: { default: 'TCP' } }), required: ['port'] },
      },
    ],
    ['source', { fields: fields({ git: {}, helm: {} }), unions: [['git', 'helm']] }],
    [
      'manifest',
      {
        fields: fields({ apiVersion: {}, kind: {}, metadata: { isOpen: true } }),
        isOpen: true,
        required: ['apiVersion', 'kind'],
      },
    ],
  ])('%s', (name, schema) => expect(spec.fields.get(name)).toStrictEqual(schema));

  test('keeps every field, what is required, and the rules that couple fields', () => {
    expect([...spec.fields.keys()]).toEqual(Object.keys(EVERYTHING.properties).sort());
    expect(spec).toMatchObject({ required: ['name', 'source'], rules: [['max-size', 'size']] });
  });

  test('gives its served versions, without metadata, and shares what is equal', () => {
    const disk = (description) => struct({ disk: struct({ size: { ...integer, description } }) });
    const definition = definitionOf('a.example', 'Thing', { v2: disk('new'), v1: disk('old'), v0: disk('gone') });
    definition.spec.versions[2].served = false;
    definition.spec.versions[0].schema.openAPIV3Schema.properties.metadata = { type: 'object' };
    const kinds = compileDefinition(definition);
    expect(kinds.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`)).toEqual([
      'a.example/v2 Thing',
      'a.example/v1 Thing',
    ]);
    expect([...kinds[0].schema.fields.keys()]).toEqual(['apiVersion', 'kind', 'spec']);
    expect(kinds[0].schema).toBe(kinds[1].schema);
  });

  test('may call its fields anything', () => {
    const odd = JSON.parse(
      '{"__proto__":{"type":"string"},"properties":{"type":"string"},"default":{"type":"string"}}',
    );
    expect([...specOf(struct(odd)).fields.keys()]).toEqual(['__proto__', 'default', 'properties']);
  });

  const choices = (...sets) => ({ oneOf: sets.map((required) => ({ required })) });
  test.each([
    ['less what all choices require', choices(['type', 'a'], ['type', 'b']), [['a', 'b']]],
    [
      'beside a choice of none',
      { oneOf: [{ not: { required: ['a'] } }, ...choices(['a'], ['b']).oneOf] },
      [['a', 'b']],
    ],
    [
      'inside allOf',
      { allOf: [choices(['a'], ['b']), choices(['c'], ['d'])] },
      [
        ['a', 'b'],
        ['c', 'd'],
      ],
    ],
    ['but not of fields that go together', choices(['a', 'b'], ['c']), undefined],
    ['and not from anyOf', { anyOf: choices(['a'], ['b']).oneOf }, undefined],
  ])('has unions %s', (_what, more, unions) => expect(specOf(struct({ a: text }, more)).unions).toEqual(unions));

  test.each([
    [(crd) => Object.assign(crd, { apiVersion: 'apiextensions.k8s.io/v1beta1' }), 'must be apiextensions.k8s.io/v1'],
    [(crd) => delete crd.spec.versions, 'needs spec.group, spec.names.kind and spec.versions'],
    [(crd) => delete crd.spec.versions[0].schema, 'needs a name and schema.openAPIV3Schema in each version'],
  ])('that the API server would refuse is refused: %#', (spoil, problem) => {
    const definition = definitionOf('a.example', 'Thing', { v1: text });
    spoil(definition);
    expect(() => compileDefinition(definition)).toThrow(`the CustomResourceDefinition things.a.example ${problem}`);
  });
});

describe('a document of Go types', () => {
  const ref = (name) => ({ default: {}, allOf: [{ $ref: `#/components/schemas/${name}` }] });
  const named = (kind) => ({ 'x-kubernetes-group-version-kind': [{ group: '', version: 'v1', kind }] });
  const merged = { type: 'array', items: text, 'x-kubernetes-patch-strategy': 'merge' };
  const schemas = {
    'api.Thing': struct({ metadata: ref('meta.ObjectMeta'), spec: ref('api.Spec') }, named('Thing')),
    'api.ThingList': struct({ metadata: ref('meta.ListMeta') }, named('ThingList')),
    'api.Spec': struct(
      {
        name: { type: 'string', default: '' },
        count: { type: 'integer', default: 0 },
        protocol: { ...ref('api.Protocol'), default: 'TCP' },
        raw: ref('api.Raw'),
        tree: ref('api.Tree'),
        dangling: ref('api.Absent'),
        finalizers: merged,
        byKey: { ...merged, 'x-kubernetes-patch-merge-key': 'ip' },
        atomic: { ...merged, 'x-kubernetes-patch-merge-key': 'ip', 'x-kubernetes-list-type': 'atomic' },
      },
      { 'x-kubernetes-unions': [{ discriminator: 'name', 'fields-to-discriminateBy': { tree: 'Tree', raw: 'Raw' } }] },
    ),
    'api.Protocol': text,
    'api.Raw': { type: 'object' },
    'api.Tree': struct({ not: ref('api.Tree'), branches: { type: 'object', additionalProperties: ref('api.Tree') } }),
  };
  const kinds = [...compileDocument({ components: { schemas } })];
  const spec = kinds[0].schema.fields.get('spec');

  test('gives the kinds of objects alone', () => expect(kinds).toMatchObject([{ apiVersion: 'v1', kind: 'Thing' }]));

  test.each([
    ['name', {}],
    ['count', {}],
    ['protocol', { default: 'TCP' }],
    ['raw', { isOpen: true }],
    ['dangling', {}],
    ['finalizers', { items: {}, keys: [] }],
    ['byKey', { items: {}, keys: ['ip'] }],
    ['atomic', { items: {} }],
  ])('%s', (name, schema) => expect(spec.fields.get(name)).toStrictEqual(schema));

  test('has declared unions', () => expect(spec.unions).toEqual([['raw', 'tree']]));

  test('may hold a type that holds itself', () => {
    const tree = spec.fields.get('tree');
    expect(tree.fields.get('not')).toBe(tree);
    expect(tree.fields.get('branches').entries).toBe(tree);
  });
});

test.each([
  ['has(self.a) != has(oldSelf.b.c)', 'a b c'],
  ['self.ports.all(p, self.hosts.exists(h, h.port == p.number))', 'hosts number port ports'],
  ['self.?a.?b.orValue(1.5) < self.c.size ()', 'a b c'],
  [`self.a.matches('x.y\\'.z') && self.b == "it's.not" // nor.this`, 'a b'],
  [`self.a == r'\\' && self.b == '''x'.y''' && self.c != ''`, 'a b c'],
  ['sets.contains(self.a, self.b) && type(self.c) == google.protobuf.Duration', 'a b c'],
  [
    'self.a__dash__b + self.c__dot__d__slash__e + self.__namespace__ + self.f__underscores__g',
    'a-b c.d/e f__g namespace',
  ],
  ['self == oldSelf', ''],
])('the rule %s names: %s', (rule, names) => expect(fieldsInRule(rule).join(' ')).toBe(names));
