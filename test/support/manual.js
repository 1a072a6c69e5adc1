// Plays a page of the manual, whose `console` blocks hold commands and what they print.
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { CLI, ROOT, run, scratchFolder } from './processes.js';

/** What differs from run to run: findings' ids, times, ages, and how many kinds a version of Kubernetes has. */
const steady = (text) =>
  text
    .replace(/\b[0-9a-f]{20}\b/g, 'ID')
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'TIME')
    .replace(/(?<= )(\d+m)?\d+s +/g, 'AGE ')
    .replace(/ The first was at TIME\./g, '')
    .replace(/\d+ unguarded kinds/g, 'N unguarded kinds')
    .replace(/ +/g, ' ');

/** With UPDATE_DOCS=1 it writes the output into the page, in place of comparing it. */
export function manualPage(name, { kubeconfig, kubectl }) {
  const file = join(ROOT, 'docs', name);
  const blocks = [...readFileSync(file, 'utf8').matchAll(/(?<=```console\n).*?(?=```)/gs)].map(([block]) => block);
  const bin = scratchFolder();
  writeFileSync(join(bin, 'patchguard'), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`);
  chmodSync(join(bin, 'patchguard'), 0o755);
  const env = {
    KUBECONFIG: kubeconfig,
    KUBECACHEDIR: bin,
    PATH: [bin, dirname(kubectl), process.env.PATH].join(delimiter),
  };
  return {
    /** What each of the page's Helm commands sets. */
    helmValues: [...readFileSync(file, 'utf8').matchAll(/^helm .*\\\n +--set '?([^'\n]+)/gm)].map(([, value]) => value),
    get blocksLeft() {
      return blocks.length;
    },
    async playNext() {
      const block = blocks.shift();
      let real = '';
      for (const [line, command] of block.matchAll(/^\$ (.*)/gm)) {
        const { stdout } = await run('sh', ['-c', `(${command}) 2>&1`], { env });
        real += `${line}\n${stdout.trimEnd()}\n`;
      }
      if (!process.env.UPDATE_DOCS) return expect(steady(real)).toBe(steady(block));
      const page = readFileSync(file, 'utf8');
      const at = [...page.matchAll(/```console\n/g)].at(-1 - blocks.length).index + '```console\n'.length;
      writeFileSync(file, page.slice(0, at) + real + page.slice(at + block.length));
    },
  };
}
