// Follows docs/rollout.md: a guess blocks nothing until a person has answered its case.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { NAMESPACE } from '../scripts/install-manifest.js';
import { objectsOf } from '../test/support/chart-install.js';
import { guardedNamespace } from '../test/support/guarded-namespace.js';
import { Widget } from '../test/support/kinds.js';
import { patchguard, ROOT, until } from '../test/support/processes.js';

export async function wayIn(cluster) {
  const manifest = objectsOf(readFileSync(join(ROOT, 'deploy/install.yaml'), 'utf8'));
  for (const object of manifest.filter(({ kind }) => kind === 'Namespace' || kind === 'CustomResourceDefinition'))
    await cluster.kubectl(['apply', '-f', '-'], JSON.stringify(object));
  await cluster.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  const args = ['--store', NAMESPACE, '--policies', NAMESPACE];
  const fleet = await guardedNamespace(cluster, 'fleet', { mode: 'enforce', policy: 'blockAt: protected', args });
  const quietly = (...words) => patchguard(words, { env: { KUBECONFIG: cluster.kubeconfig } });
  async function show(...words) {
    const { stdout, stderr } = await quietly(...words);
    console.log(`\n  $ patchguard ${words.join(' ')}\n${(stderr + stdout).trimEnd().replace(/^(?=.)/gm, '    ')}`);
  }

  const widget = fleet.object(Widget, 'db');
  await widget
    .person()
    .create({ spec: { size: 1, zone: 'a', tier: 'b', backup: { bucket: 'nightly' }, request: { action: 'resize' } } });
  const drop = (writer, key) => widget.controller(writer).merge({ spec: { zone: writer, [key]: null } });
  console.log(`  A sizer with old types drops spec.backup: ${(await drop('sizer', 'backup')).code}`);
  console.log(`  An operator consumes spec.request by design: ${(await drop('operator', 'request')).code}`);
  const [operator, sizer] = await until(async () => {
    const { cases } = JSON.parse((await quietly('cases', '--output=json')).stdout);
    return cases.length === 2 && cases.sort((a, b) => a.user.localeCompare(b.user));
  });
  await show('cases');
  await show('allow', operator.id, '--reason', 'by-design', '--apply');
  await show('protect', sizer.id, '--apply');
  await sleep(1000); // replicas follow in the background
  await show('restore', '--user', sizer.user, '--apply');
  const { code, body } = await drop('sizer', 'backup');
  console.log(`\n  The sizer tries again: ${code} ${body.message}`);
}
