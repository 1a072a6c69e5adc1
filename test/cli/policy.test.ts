import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { ROOT, scratchFile } from '../support/processes.js';
import { patchguard } from '../support/warm-cli.js';

const example = join(ROOT, 'examples/policy.yaml');

test('policy prints the file merged with the built-in policy, in a form that reads back the same', async () => {
  const { stdout } = await patchguard(['policy', '--policy', example, '--mode', 'repair']);
  expect(parse(stdout)).toMatchObject({
    mode: 'repair',
    protect: [{ paths: expect.arrayContaining(['spec.identityRef']) }, { paths: ['spec.source'] }],
  });
  expect((await patchguard(['policy', '--policy', scratchFile('printed.yaml', stdout)])).stdout).toBe(stdout);
});

test('the shipped JSON Schema takes the example and refuses a wrong key', () => {
  const schema = z.fromJSONSchema(JSON.parse(readFileSync(join(ROOT, 'dist/policy.schema.json'), 'utf8')));
  expect(schema.safeParse(parse(readFileSync(example, 'utf8'))).success).toBe(true);
  expect(schema.safeParse({ rules: { 'write-loop': 'deny' } }).success).toBe(false);
  expect(schema.safeParse({ mod: 'enforce' }).success).toBe(false);
});

test('several policy files add up, and a later one wins where both set a value', async () => {
  const first = scratchFile('a.yaml', '{ mode: enforce, blockAt: protected, protect: [{ paths: [spec.a] }] }');
  const second = scratchFile('b.yaml', '{ mode: repair, protect: [{ paths: [spec.b] }] }');
  const { mode, blockAt, protect } = parse(
    (await patchguard(['policy', '--policy', first, '--policy', second])).stdout,
  );
  expect([mode, blockAt, protect.slice(-2)]).toEqual([
    'repair',
    'protected',
    [{ paths: ['spec.a'] }, { paths: ['spec.b'] }],
  ]);
});
