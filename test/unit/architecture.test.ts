import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { DOUBTS } from '../../src/engine/loss/signature.js';
import { RULE_IDS } from '../../src/engine/policy/vocabulary.js';
import { ALL_RULES } from '../../src/engine/rules/all-rules.js';
import { Metrics } from '../../src/webhook/sinks/metrics.js';
import { ROOT } from '../support/processes.js';

/** A folder may import those after it, but `webhook/` not `tools/`. */
const LAYERS = Object.entries({
  commands: [''],
  webhook: ['server', 'open-reports', 'sinks', 'store', 'tls'],
  tools: ['testbed', 'doctor', 'marks', 'views', 'restore', 'replay'],
  io: ['decisions', 'store', 'schemas', 'certificates', 'kube', 'input'],
  engine: [
    'cases',
    'guard',
    'repair',
    'findings',
    'rules',
    'loss',
    'history',
    'policy',
    'write',
    'shape',
    'fields',
    'text',
  ],
}).flatMap(([group, folders]) => folders.map((folder) => join(group, folder)));
const source = join(ROOT, 'src');
const layerOf = (file) => LAYERS.findIndex((layer) => file.startsWith(`${layer}/`));

const imports = readdirSync(source, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .flatMap((file) =>
    [...readFileSync(join(source, file), 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, target]) => ({
      file,
      target,
    })),
  );

test('imports point down the list of folders', () => {
  const local = imports.filter(({ target }) => target.startsWith('.'));
  expect(local.length).toBeGreaterThan(100);
  const edges = local.map(({ file, target }) => ({ file, target: join(dirname(file), target) }));
  expect(edges.filter(({ file, target }) => layerOf(target) < layerOf(file))).toEqual([]);
  expect(edges.filter(({ file, target }) => file.startsWith('webhook/') && target.startsWith('tools/'))).toEqual([]);
});

test('each file is in a folder of the list', () => {
  const files = readdirSync(source, { recursive: true }).filter((file) => file.endsWith('.ts'));
  expect(files.filter((file) => layerOf(file) < 0).sort()).toEqual(['cli.ts', 'index.ts']);
});

test('no file imports itself through others, even for a type', () => {
  const targetsOf = (from) =>
    imports
      .filter(({ file, target }) => file === from && target.startsWith('.'))
      .map(({ target }) => join(dirname(from), target).replace(/\.js$/, '.ts'));
  const left = new Map(imports.map(({ file }) => [file, targetsOf(file)]));
  for (let size = 0; size !== left.size; ) {
    size = left.size;
    for (const [file, targets] of left) if (!targets.some((target) => left.has(target))) left.delete(file);
  }
  expect([...left.keys()]).toEqual([]);
});

test('the engine can do no I/O', () => {
  const pure = imports.filter(({ file, target }) => file.startsWith('engine/') && !target.startsWith('.'));
  expect(new Set(pure.map(({ target }) => target))).toEqual(
    new Set(['node:crypto', 'fast-json-patch', 'fastest-levenshtein', 'lossless-json', 'lru-cache', 'js-yaml', 'zod']),
  );
});

test('rules and reasons know nothing of hooks', () => {
  const judges = readdirSync(source, { recursive: true }).filter((file) => /^engine\/(rules|loss)\/.*\.ts$/.test(file));
  expect(
    judges.filter((file) => /'(mutate|validate)'|History\b/.test(readFileSync(join(source, file), 'utf8'))),
  ).toEqual([]);
});

test('each reason and doubt is in the docs', () => {
  const page = readFileSync(join(ROOT, 'docs/losses.md'), 'utf8');
  const code = readdirSync(join(source, 'engine/loss'), { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => readFileSync(join(source, 'engine/loss', file), 'utf8'));
  const reasons = [...code.join().matchAll(/(?:info|warning|error)\)?\(\s*'([a-z-]+)',/g)].map(([, name]) => name);
  expect(reasons).toEqual(expect.arrayContaining(['protected', 'collateral', 'shared-name', 'doubtful']));
  expect([...reasons, ...Object.keys(DOUBTS)].filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});

test('each rule id has one rule and a page', () => {
  expect(ALL_RULES.map(({ id }) => id).sort()).toEqual([...RULE_IDS].sort());
  expect(RULE_IDS.filter((id) => !existsSync(join(ROOT, `docs/rules/${id}.md`)))).toEqual([]);
});

test('the docs name each metric', () => {
  const page = readFileSync(join(ROOT, 'docs/observability.md'), 'utf8');
  for (const { name } of new Metrics().registry.getMetricsAsArray()) expect(page).toContain(`\`${name}\``);
});
