import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { ROOT, run, scratchFolder } from '../support/processes.js';

const { helm } = inject('tools');
const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const REPOSITORY = 'registry.example.com/team/patchguard';
const pack = (tag, folder) =>
  run(process.execPath, [join(ROOT, 'scripts/package-release.js'), tag, REPOSITORY, folder]);

test.skipIf(!helm)("a release's chart and install.yaml name its image, and differ in nothing else", async () => {
  const folder = scratchFolder();
  expect(await pack(`v${version}`, folder)).toMatchObject({ code: 0 });
  const { stdout } = await run(helm, ['show', 'values', join(folder, `patchguard-${version}.tgz`)]);
  expect(stdout).toContain(`repository: ${REPOSITORY}\n`);
  expect(readFileSync(join(folder, 'install.yaml'), 'utf8')).toBe(
    readFileSync(join(ROOT, 'deploy/install.yaml'), 'utf8').replace('image: "patchguard:', `image: "${REPOSITORY}:`),
  );
});

test('a tag of another version is refused', async () => {
  expect(await pack('v99.0.0', scratchFolder())).toMatchObject({
    code: 2,
    stderr: `the tag is v99.0.0, but package.json has the version ${version}\n`,
  });
});
