import { appendFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { dump } from 'js-yaml';
import { CLI, launch, scratchFile } from '../test/support/processes.js';
import { peakMiB } from './measure.js';
import { machine } from './workload.js';

const MACHINES = 3000;

/** Cluster API's own Machines are about 14 kB of YAML, with their deprecated conditions and node details. */
function realSized(index) {
  const object = machine(index);
  const details = Array.from({ length: 80 }, (_, at) => ({
    type: `Detail${at}`,
    value: `detail ${at} of machine ${index}`,
  }));
  return { ...object, status: { ...object.status, details } };
}

const FORMS = {
  YAML: { head: 'apiVersion: v1\nkind: List\nitems:\n', item: (object) => dump([object]), tail: '' },
  JSON: {
    head: '{\n"apiVersion": "v1", "kind": "List", "items": [\n',
    item: (object, at) => `${at > 0 ? ',' : ''}${JSON.stringify(object, undefined, 4)}\n`,
    tail: ']}\n',
  },
};

/** Time and peak memory of `check` on two Lists of Machines, of which one Machine loses its bootstrap. */
export async function manifests() {
  const rows = [];
  for (const [form, { head, item, tail }] of Object.entries(FORMS)) {
    const files = ['old', 'new'].map((name) => scratchFile(name, head));
    for (let at = 0; at < MACHINES; at++) {
      const object = realSized(at);
      appendFileSync(files[0], item(object, at));
      appendFileSync(files[1], item(at === 7 ? { ...object, spec: { ...object.spec, bootstrap: {} } } : object, at));
    }
    for (const file of files) appendFileSync(file, tail);
    const [start, running] = [performance.now(), launch(process.execPath, [CLI, 'check', ...files])];
    let peak = 0;
    while (running.child.exitCode === null) {
      peak = await Promise.resolve(running.child.pid)
        .then(peakMiB)
        .catch(() => peak); // it may have just ended
      await sleep(20);
    }
    await running.ended;
    if (!running.stdout.includes(`Judged ${MACHINES} objects: 1 error`))
      throw new Error(running.stdout + running.stderr);
    const seconds = ((performance.now() - start) / 1000).toFixed(1);
    rows.push({ form, 'MB a file': Math.round(statSync(files[0]).size / 1e6), seconds, 'peak MiB': peak });
  }
  return rows;
}
