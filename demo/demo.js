// Plays the five incidents on a local control plane, each unguarded and then guarded, and then the way in.
import { setTimeout as sleep } from 'node:timers/promises';
import { objectIn } from '../test/support/actors.js';
import { startControlPlane } from '../test/support/control-plane.js';
import { guardedNamespace } from '../test/support/guarded-namespace.js';
import { INCIDENTS } from '../test/support/incidents.js';
import { findKubernetes, HOW_TO_GET_KUBERNETES } from '../test/support/tools.js';
import { wayIn } from './way-in.js';

function print(label, text) {
  const lines = text.match(/\S.{0,94}(?=\s|$)|\S+/g);
  for (const [at, line] of lines.entries()) console.log(`    ${(at === 0 ? label : '').padEnd(12)}${line}`);
}

function tally(texts) {
  const counts = new Map();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return [...counts].map(([text, count]) => (count > 1 ? `${count} x ${text}` : text));
}

function printControllerView(responses) {
  const outcomes = responses.map(({ code, body }) => (code < 300 ? `${code} OK` : `${code} ${body.message}`));
  for (const outcome of tally(outcomes)) print('controller', outcome);
  const stored = responses.filter(({ code }) => code < 300).map(({ body }) => body.metadata.resourceVersion);
  if (stored.length > 1) print('', `${stored.length} writes, ${new Set(stored).size} resourceVersion(s)`);
  const { warning } = responses.at(-1);
  if (warning) print('', `Warning: ${JSON.parse(warning.slice(warning.indexOf('"')))}`);
}

const binaries = findKubernetes();
if (!binaries) {
  console.error(`The demo needs a control plane: ${HOW_TO_GET_KUBERNETES}.`);
  process.exit(2);
}
const cluster = await startControlPlane(binaries);
const guarded = await guardedNamespace(cluster, 'guarded', { mode: 'enforce', policy: 'rules: { stale-write: warn }' });

for (const [index, incident] of INCIDENTS.entries()) {
  console.log(`\n${index + 1}. ${incident.title}\n  unguarded`);
  printControllerView(await incident.play(objectIn(cluster, 'default', incident.kind, `lab-${index + 1}`)));

  console.log('  guarded (enforce mode, stale-write: warn)');
  const object = guarded.object(incident.kind, `lab-${index + 1}`);
  printControllerView(await incident.play(object));
  await sleep(1000); // findings and Events leave in the background
  const findings = guarded.findings(object).map(({ rule, severity, action }) => `${rule} (${severity}, ${action})`);
  print('operator', `Findings: ${tally(findings).join(', ')}`);
  for (const { reason, note } of await guarded.events(object)) print('', `Event ${reason}: ${note}`);
}
console.log('\n6. The way in: enforce what is protected, and answer each case');
await wayIn(cluster);
process.exit(0);
