// Writes the chart and the one-file install of a release, both naming its image.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, scratchFolder } from '../test/support/processes.js';
import { findHelm } from '../test/support/tools.js';
import { installManifest } from './install-manifest.js';

function fail(message) {
  console.error(message);
  process.exit(2);
}

const [tag, repository, folder] = process.argv.slice(2);
const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
if (!folder) fail('usage: package-release.js TAG IMAGE_REPOSITORY FOLDER');
if (tag !== `v${version}`) fail(`the tag is ${tag}, but package.json has the version ${version}`);

const chart = scratchFolder();
cpSync(join(ROOT, 'deploy/chart'), chart, { recursive: true });
// As text, since users read the comments.
const values = readFileSync(join(chart, 'values.yaml'), 'utf8');
const named = values.replace(/^ {2}repository: patchguard$/m, `  repository: ${repository}`);
if (named === values) fail('values.yaml has no image.repository to replace');
writeFileSync(join(chart, 'values.yaml'), named);

const helm = findHelm() ?? 'helm';
mkdirSync(folder, { recursive: true });
execFileSync(helm, ['package', chart, '--version', version, '--app-version', version, '--destination', folder]);
writeFileSync(join(folder, 'install.yaml'), installManifest(helm, {}, join(folder, `patchguard-${version}.tgz`)));
