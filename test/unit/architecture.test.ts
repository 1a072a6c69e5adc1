import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { RULE_IDS } from '../../src/policy/vocabulary.js';
import { ALL_RULES } from '../../src/rules/all-rules.js';
import { Metrics } from '../../src/sinks/metrics.js';
import { ROOT } from '../support/processes.js';

const LAYERS = [
  'commands',
  'server',
  'audit',
  'report',
  'cluster',
  'tls',
  'input',
  'guard',
  'rules',
  'history',
  'policy',
  'write',
  'fields',
  'text',
];
const source = join(ROOT, 'src');
const layerOf = (file) => LAYERS.indexOf(file.split('/')[0]);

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
  expect(
    local.filter(({ file, target }) => layerOf(relative(source, join(source, dirname(file), target))) < layerOf(file)),
  ).toEqual([]);
});

test('from guard/ down, nothing can do I/O', () => {
  const pure = imports.filter(
    ({ file, target }) => layerOf(file) >= LAYERS.indexOf('guard') && !target.startsWith('.'),
  );
  expect(new Set(pure.map(({ target }) => target))).toEqual(
    new Set(['node:crypto', 'fast-json-patch', 'fastest-levenshtein', 'lossless-json', 'lru-cache', 'yaml', 'zod']),
  );
});

test('each rule id has one rule and a page', () => {
  expect(ALL_RULES.map(({ id }) => id).sort()).toEqual([...RULE_IDS].sort());
  expect(RULE_IDS.filter((id) => !existsSync(join(ROOT, `docs/rules/${id}.md`)))).toEqual([]);
});

test('the docs name each metric', () => {
  const page = readFileSync(join(ROOT, 'docs/observability.md'), 'utf8');
  for (const { name } of new Metrics().registry.getMetricsAsArray()) expect(page).toContain(`\`${name}\``);
});
