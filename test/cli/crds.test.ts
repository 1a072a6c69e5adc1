import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { createGuard } from '../../src/index.js';
import { loadSchemas } from '../../src/io/input/crd-files.js';
import { definitionOf, integer, struct, text } from '../support/definitions.js';
import { clobber, stored, writeOf } from '../support/objects.js';
import { jsonLines, ROOT, scratchFile, scratchFolder } from '../support/processes.js';
import { patchguard } from '../support/warm-cli.js';

const crd = (kind, required = []) => definitionOf('example.com', kind, { v1: struct({ zone: text }, { required }) });
const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', rules: [{ apiGroups: ['audit.k8s.io/v1'] }] };
const yaml = (...objects) => objects.map((object) => stringify(object)).join('---\n');
const check = ['check', join(ROOT, 'examples/old.yaml'), join(ROOT, 'examples/new.yaml')];

test('a folder gives the CRDs of its YAML and JSON files, and a later path wins', async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'patches'));
  const files = {
    'bundle.yaml': yaml(role, crd('Apple'), crd('Berry')),
    'list.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [role, crd('Cherry')] }),
    'role.yml': yaml(role),
    'empty.yaml': '# nothing\n',
    'README.md': '[not: yaml',
    'patches/damson.yaml': yaml(crd('Damson')),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const schemas = await loadSchemas([folder, scratchFile('new', yaml(crd('Berry', ['zone'])))]);
  const specs = ['Apple', 'Berry', 'Cherry', 'Damson'].map((kind) =>
    schemas.of('example.com/v1', kind)?.fields.get('spec'),
  );
  expect(specs.map((spec) => spec && (spec.required ?? []))).toEqual([[], ['zone'], [], undefined]);
});

test.each([
  ['a file with no CRD', () => scratchFile('role.yaml', yaml(role)), /--crds: \S+role.yaml holds no CustomResourceDef/],
  ['an empty folder', scratchFolder, /--crds: \S+ holds no CustomResourceDefinition/],
  ['a path that is not there', () => join(scratchFolder(), 'absent'), /cannot read \S+absent: ENOENT/],
  ['a broken document', () => scratchFile('a.yaml', `${yaml(crd('Apple'))}---\na: [`), /a.yaml:\d+: not valid YAML/],
  [
    'a CRD with no versions',
    () => scratchFile('a.yaml', yaml({ ...crd('Apple'), spec: {} })),
    /a.yaml:1: the CustomResourceDefinition apples.example.com needs spec.group/,
  ],
])('%s is refused, whatever the other paths hold', async (_what, path, message) => {
  const result = await patchguard([...check, '--crds', path(), '--crds', scratchFile('good', yaml(crd('Apple')))]);
  expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test('replay takes CRDs too, from standard input unless its traffic comes from there', async () => {
  const input = yaml(crd('Apple'));
  const traffic = scratchFile('traffic.jsonl', JSON.stringify(clobber()));
  expect((await patchguard(['replay', traffic, '--crds', '-'], { input })).code).toBe(1);
  expect((await patchguard(['replay', '-', '--crds', '-'], { input })).stderr).toContain('only one file can be -');
});

test('the library passes over other objects, and refuses a list with no CRD', () => {
  expect(() => createGuard({ crds: [role, { kind: 'List', items: [crd('Apple')] }] })).not.toThrow();
  expect(() => createGuard({ crds: [role] })).toThrow('crds holds no CustomResourceDefinition');
});

test('a field that a CRD requires is protected in check, replay and the library', async () => {
  const review = writeOf(stored({ spec: { size: 1, tier: 'b', zone: 'a' } }), ({ spec }) => delete spec.zone);
  const { oldObject, object } = review.request;
  const widget = definitionOf('example.com', 'Widget', {
    v1: struct({ size: integer, tier: text, zone: text }, { required: ['zone'] }),
  });
  const file = (content) => scratchFile('input.json', JSON.stringify(content));
  const required = [{ rule: 'spec-clobber', severity: 'error', reason: 'required', paths: ['spec.zone'] }];
  for (const command of [
    ['check', file(oldObject), file(object)],
    ['replay', file(review)],
  ]) {
    expect((await patchguard(command)).code).toBe(0);
    expect(jsonLines((await patchguard([...command, '--output=jsonl', '--crds', file(widget)])).stdout)).toMatchObject(
      required,
    );
  }
  expect(createGuard({ crds: [widget] }).review(review).findings).toMatchObject(required);
});
