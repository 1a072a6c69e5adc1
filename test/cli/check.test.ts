import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { clobber, stored } from '../support/objects.js';
import { patchguard as inOwnProcess, jsonLines, ROOT, scratchFile } from '../support/processes.js';
import { patchguard } from '../support/warm-cli.js';

const [oldFile, newFile] = ['old', 'new'].map((name) => join(ROOT, `examples/${name}.yaml`));
const oldText = readFileSync(oldFile, 'utf8');
const file = (content) =>
  scratchFile('manifest', typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
const check = (before, after, ...args) => patchguard(['check', file(before), file(after), ...args]);
const losses = ({ stdout }) =>
  jsonLines(stdout).map(({ object, severity, paths }) => `${object.name} ${severity} ${paths}`);

const widget = stored({
  spec: { size: 1, zone: 'a', network: { vpc: 'main' } },
  status: { phase: 'Up', host: { id: 1 } },
});
const manifest = (metadata, spec = { size: 2, zone: 'a' }) => ({
  apiVersion: widget.apiVersion,
  kind: widget.kind,
  metadata,
  spec,
});
const named = (name, namespace = 'default') => ({ ...widget, metadata: { ...widget.metadata, name, namespace } });

test('prints the verdict and a diff of what is lost, and exits 1', async () => {
  // Here standard input is a real pipe.
  const { code, stdout } = await inOwnProcess(['check', oldFile, '-'], { input: readFileSync(newFile) });
  expect(code).toBe(1);
  expect(stdout).toContain('  - spec.identityRef:\n  -   cloudName: (masked)\n  -   name: cloud-credentials\n');
  expect(stdout).toMatch(/Judged 1 object: 1 error, 0 warnings, 0 info. Enforce mode would deny 1 write.\n$/);
});

test('exits by --fail-on', async () => {
  const warned = [widget, manifest({ name: 'lab' }, { size: 1, zone: 'a' })];
  const codes = [
    await check(...warned),
    await check(...warned, '--fail-on=warning'),
    await patchguard(['check', oldFile, newFile, '--fail-on=never']),
  ];
  expect(codes.map(({ code }) => code)).toEqual([0, 1, 0]);
});

test('judges by --field-manager, also where NEW is an edited export, or a later one', async () => {
  const edit = { ...widget, metadata: { ...widget.metadata, resourceVersion: '99' }, spec: { size: 2, zone: 'a' } };
  expect(losses(await check(widget, edit, '--output=jsonl'))).toEqual(['lab error spec.network', 'lab info spec.size']);
  expect(await check(widget, edit, '--field-manager=creator')).toMatchObject({ code: 0, stderr: '' });
});

test('judges status with --subresource status, and says so without', async () => {
  const after = { ...widget, status: { phase: 'Down' } };
  expect(losses(await check(widget, after, '--output=jsonl', '--subresource=status'))).toEqual([
    'lab error status.host',
  ]);
  expect((await check(widget, after)).stderr).toContain('pass --subresource status');
});

test('says what missing managedFields cost, and how to get them', async () => {
  const { code, stderr } = await check(manifest({ name: 'lab' }, widget.spec), manifest({ name: 'lab' }));
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/no managedFields.*every lost subtree is an error.*--show-managed-fields/),
  ]);
});

test("reads a Secret's stringData as the API server does", async () => {
  const secret = stored({ apiVersion: 'v1', kind: 'Secret', type: 'Opaque', data: { a: btoa('1'), b: btoa('2') } });
  const proposing = (stringData) =>
    check(secret, { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'lab' }, stringData }, '--output=jsonl');
  expect([losses(await proposing({ a: '1', b: '3' })), losses(await proposing({ a: '2' }))]).toEqual([
    ['lab info data.b'],
    ['lab warning data.b', 'lab info data.a'],
  ]);
});

test('pairs a List with documents by kind, namespace and name', async () => {
  const before = {
    apiVersion: 'v1',
    kind: 'List',
    items: [named('a'), named('a', 'other'), named('b'), named('gone')],
  };
  const after = [
    manifest({ name: 'b' }),
    manifest({ name: 'a', namespace: 'other' }, widget.spec),
    manifest({ name: 'new' }),
  ];
  const result = await check(before, after.map((object) => stringify(object)).join('---\n'), '--output=jsonl');
  expect(losses(result)).toEqual(['b error spec.network', 'b info spec.size']);
  expect(result.stderr).toMatch(
    /Only in OLD, so not judged without --prune: Widget default\/a and Widget default\/gone.\n.*Only in NEW, so not judged: Widget new./,
  );
});

describe('the same finding comes from', () => {
  const object = parse(oldText);
  const finding = async (content) => ({
    ...jsonLines((await patchguard(['check', file(content), newFile, '--output=jsonl'])).stdout)[0],
    time: 0,
  });

  test.each([
    ['a byte order mark and CRLF', `\ufeff${oldText.replaceAll('\n', '\r\n')}`],
    [
      'document marks, comments and blank lines',
      `%YAML 1.1\n--- # old\n\n${oldText.replace('\nspec:', '\n\n# why\nspec: # here')}...\n---\n`,
    ],
    ['carriage returns alone', oldText.replaceAll('\n', '\r')],
    ['a fenced paste', `\`\`\`yaml\n${oldText}\`\`\`\n`],
    ['an indented paste', oldText.replace(/^/gm, '    ')],
    ['JSON on one line', JSON.stringify(object)],
    ['JSON with tabs', JSON.stringify(object, undefined, '\t')],
    ['flow-style YAML', `---\n${stringify(object, { collectionStyle: 'flow' })}`],
  ])('%s', async (_name, content) => {
    const clean = await finding(oldText);
    expect(clean.rule).toBe('spec-clobber');
    expect(await finding(content)).toEqual(clean);
  });
});

test('unquoted timestamps stay strings, and large integers stay exact', async () => {
  const head = 'apiVersion: v1\nkind: A\nmetadata: { name: a }\nspec:\n  a: 1\n';
  const { stdout } = await check(
    `${head}  window: { at: 2026-01-01T10:00:00Z, bytes: 9007199254740993, day: 2026-01-02 }`,
    head,
    '--output=jsonl',
    '--show-values',
  );
  expect(stdout).toContain('"value":{"at":"2026-01-01T10:00:00Z","bytes":9007199254740993,"day":"2026-01-02"}');
});

test.each([
  ['a: 1\nb: [hunter2\nc: 3', /manifest:3: not valid YAML/],
  [
    `a: &a [1, 1]\n${[...'bcdefghijklmnop'].map((name, at, all) => `${name}: &${name} [*${all[at - 1] ?? 'a'}, *${all[at - 1] ?? 'a'}]`).join('\n')}`,
    /used too often/,
  ],
  ['a: *hunter2', /unidentified alias/],
  ['a: &a { b: *a }', /an alias is circular/],
  [Buffer.from(`\ufeff${oldText}`, 'utf16le'), /manifest:1: it is not UTF-8 text/],
  ['a: 1\nb:\u00a02\nc: 3', /holds no-break spaces/],
  ['', /holds no Kubernetes object/],
  ['kind: A', /needs apiVersion, kind and metadata.name/],
  [clobber(), /seems to be recorded AdmissionReviews, which `patchguard replay` takes/],
  ['mode: enforce', /needs apiVersion, kind and metadata.name/],
  [named('other'), /no object is in both files: OLD has Widget default\/other, and NEW has Widget lab/],
  [[widget, widget], /holds Widget default\/lab twice/],
  [[named('lab', 'a'), named('lab', 'b')], /has no namespace, and could be Widget a\/lab and Widget b\/lab/],
  [{ ...widget, apiVersion: 'example.com/v2' }, /another apiVersion in each file/],
])('bad input %# exits 2 with its cause', async (before, message) => {
  const { code, stderr } = await check(before, manifest({ name: 'lab' }));
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toContain('hunter2');
});

test.each([[['check', oldFile]], [['check', '-', '-']], [['check', oldFile, newFile, '--mode=nope']], [['chek']]])(
  'bad usage %# exits 2',
  async (args) => {
    expect((await patchguard(args)).code).toBe(2);
  },
);

test('scalars are read as kubectl reads them', async () => {
  const manifest = (spec) => `{ apiVersion: v1, kind: Thing, metadata: { name: a }, spec: { keep: 1, ${spec} } }`;
  const old = scratchFile(
    'old.yaml',
    manifest('gone: { a: e123456, b: ., c: 0o17, d: 1e3, e: .5, f: e1, g: 017, h: 089, i: off, j: 1_000, k: 1:30 }'),
  );
  const { stdout } = await patchguard([
    'check',
    old,
    scratchFile('new.yaml', manifest('')),
    '--output=jsonl',
    '--show-values',
  ]);
  expect(JSON.parse(stdout).restore[0].value).toEqual({
    a: 'e123456',
    b: '.',
    c: 15,
    d: 1000,
    e: 0.5,
    f: 'e1',
    g: 15,
    h: 89,
    i: false,
    j: 1000,
    k: '1:30',
  });
});

test('--prune deletes what only OLD has, and --recreate what both have', async () => {
  const policy = scratchFile('policy.yaml', 'protect: [{ names: [gone], against: [deletion] }]');
  const rules = async (...flags) =>
    jsonLines(
      (
        await check(
          { kind: 'List', items: [named('a'), named('gone')] },
          manifest({ name: 'a' }),
          '--output=jsonl',
          '--policy',
          policy,
          ...flags,
        )
      ).stdout,
    )
      .filter(({ severity }) => severity !== 'info')
      .map(({ rule, object }) => `${rule} ${object.name}`);
  expect(await rules('--prune')).toEqual(['deletion gone', 'spec-clobber a']);
  expect(await rules('--recreate')).toEqual(['recreate a']);
});
