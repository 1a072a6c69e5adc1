// usage: npm run bench -- [RECORDING] [--only NAME,...] [--schemas] [--crds PATH]... [--opa-policy FILE] [--beside CHECKOUT]...
// docs/performance.md has the method.
import { cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { cleanUp, ROOT } from '../test/support/processes.js';
import { client, patch, schemas } from './api-server.js';
import { cpu } from './cpu.js';
import { decisions } from './decisions.js';
import { churn, lifecycle, undelete } from './deletions.js';
import { largest } from './largest.js';
import { manifests } from './manifests.js';
import { offline, views } from './offline.js';
import { restore } from './restore.js';
import { scaling } from './scaling.js';
import { soak } from './soak.js';
import { store } from './store.js';
import { suite } from './suite.js';

const BENCHMARKS = {
  cpu,
  decisions,
  suite,
  patch,
  lifecycle,
  client,
  schemas,
  scaling,
  largest,
  soak,
  offline,
  views,
  manifests,
  store,
  churn,
  restore,
  undelete,
};

const { values, positionals } = parseArgs({
  options: {
    only: { type: 'string' },
    schemas: { type: 'boolean' },
    crds: { type: 'string', multiple: true },
    beside: { type: 'string', multiple: true },
    'opa-policy': { type: 'string' },
  },
  allowPositionals: true,
});
const names = values.only?.split(',') ?? Object.keys(BENCHMARKS);
if (!names.every((name) => Object.hasOwn(BENCHMARKS, name))) {
  console.error(`--only takes some of: ${Object.keys(BENCHMARKS).join(', ')}`);
  process.exit(2);
}
const fromCaller = (file) => file && resolve(process.env.INIT_CWD ?? '.', file);
const options = {
  recording: fromCaller(positionals[0]),
  withSchemas: values.schemas || values.crds !== undefined,
  crds: values.crds?.map(fromCaller),
  beside: values.beside?.map(fromCaller) ?? [],
  opaPolicy: fromCaller(values['opa-policy']) ?? join(ROOT, 'bench/peer.rego'),
};

console.log(
  `${cpus().length} x ${cpus()[0].model}, Node ${process.version}, ${positionals[0] ?? 'generated workload'}`,
);
for (const name of names) {
  console.log(`\n${name}`);
  console.table(await BENCHMARKS[name](options));
  cleanUp();
}
process.exit(0);
