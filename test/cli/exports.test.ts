// Logs as log stores hand them out.
import { expect, test } from 'vitest';
import { stored, timeAt, withVersion, writeOf } from '../support/objects.js';
import { jsonLines, scratchFile } from '../support/processes.js';
import { asLines, sampleFindings } from '../support/sample-findings.js';
import { patchguard } from '../support/warm-cli.js';

const findings = sampleFindings().slice(0, 3);
const before = stored({ spec: { size: 1, zone: 'a', network: { vpc: 'main' } } });
const { object: after } = writeOf(before, ({ spec }) => Object.assign(spec, { size: 2, network: undefined })).request;
const event = (verb, second, responseObject, level = 'RequestResponse') => ({
  kind: 'Event',
  apiVersion: 'audit.k8s.io/v1',
  auditID: `audit-${second}`,
  level,
  stage: 'ResponseComplete',
  stageTimestamp: timeAt(second),
  verb,
  user: { username: 'system:writer' },
  userAgent: 'controller/v1',
  objectRef: {
    apiGroup: 'example.com',
    apiVersion: 'v1',
    resource: 'widgets',
    namespace: 'default',
    name: 'lab',
    resourceVersion: '10',
  },
  responseStatus: { code: 200 },
  responseObject,
});
const audit = [event('create', 0, before), event('update', 1, withVersion(after, 11))];
const run = (command, content, ...args) => patchguard([command, scratchFile('log', content), ...args]);
const texts = (records) => records.map((record) => JSON.stringify(record));

test.each([
  [
    'behind a prefix',
    (records) =>
      texts(records)
        .map((text) => `${timeAt(0)} {app="a"} ${text}\n`)
        .join(''),
  ],
  [
    'as a string in each line',
    (records) => asLines(texts(records).map((log) => ({ stream: 'stdout', log: `${log}\n` }))),
  ],
  [
    'as a string in a string, behind a prefix',
    (records) =>
      JSON.stringify(
        { events: texts(records).map((text) => ({ message: JSON.stringify({ log: `stdout F ${text}` }) })) },
        undefined,
        4,
      ),
  ],
  [
    'as a value deep in a wrapper',
    (records) =>
      JSON.stringify({ hits: { hits: records.map((record) => ({ _source: { pod: 'a', ...record } })) } }, undefined, 2),
  ],
  ['in pairs on one line', (records) => JSON.stringify({ values: texts(records).map((text) => ['1', text]) })],
  ['with no indentation', (records) => JSON.stringify({ all: records }, undefined, 1).replace(/^ +/gm, '')],
  ['a line each inside a wrapper', (records) => `{"all":[\n${texts(records).join(',\n')}\n]}`],
  ['as bare strings', (records) => asLines(texts(records))],
])('reads records %s', async (_name, wrap) => {
  const [report, replay] = await Promise.all([
    run('report', wrap(findings), '--output=json'),
    run('replay', wrap(audit), '--output=jsonl'),
  ]);
  expect([report.code, JSON.parse(report.stdout).findings]).toEqual([0, 3]);
  expect([replay.code, jsonLines(replay.stdout)[0]?.paths]).toEqual([1, ['spec.network']]);
});

test('reads a finding whose time and severity were moved to its wrapper', async () => {
  const entries = findings.map(({ time, severity, ...jsonPayload }) => ({
    timestamp: time,
    severity: severity.toUpperCase(),
    jsonPayload,
  }));
  const reportOn = async (records) =>
    JSON.parse((await patchguard(['report', '-', '--output=json'], { input: asLines(records) })).stdout);
  expect(await reportOn(entries)).toEqual(await reportOn(findings));
});

test.each([
  [
    'report',
    `time,message\n${texts(findings)
      .map((text) => `1,"${text.replaceAll('"', '""')}"\n`)
      .join('')}`,
    /seems to be CSV/,
  ],
  ['report', asLines([{ log: JSON.stringify(findings[0]).slice(0, 100) }]), /log:1: not valid JSON/],
  [
    'replay',
    asLines([{ protoPayload: { '@type': 'type.googleapis.com/google.cloud.audit.AuditLog' } }]),
    /GKE audit log/,
  ],
  ['replay', asLines(audit.toReversed()), /newest-first/],
  ['replay', asLines(audit.slice(1)), /no write that can be judged/],
  ['replay', asLines([event('update', 1, undefined, 'Metadata')]), /below the RequestResponse level/],
])('%s exits 2 on input %# that it cannot use, and says why', async (command, content, message) => {
  expect(await run(command, content)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});
