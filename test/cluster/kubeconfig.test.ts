import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { beforeAll, describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { loadKubeConfig } from '../../src/io/kube/kubeconfig.js';
import { bodyOf, pages, request } from '../../src/io/kube/request.js';
import { startControlPlane, succeeded } from '../support/control-plane.js';
import { jsonLines, run, scratchFile, scratchFolder } from '../support/processes.js';

const { kubernetes } = inject('tools');
const WHO_AM_I = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
const identity = (review) => `${review.status.userInfo.username} ${review.status.userInfo.groups[0]}`;

describe.skipIf(!kubernetes)('a kubeconfig gives the same user as it does to kubectl', () => {
  let cluster, admin;
  const tokens = {};
  beforeAll(async () => {
    // Its own, since a compaction would upset the next file, and a cache would answer in etcd's place.
    cluster = await startControlPlane(kubernetes, { kinds: [], flags: ['--watch-cache=false'] });
    admin = JSON.parse(readFileSync(cluster.kubeconfig, 'utf8'));
    const accounts = '/api/v1/namespaces/lab/serviceaccounts';
    await cluster.createNamespace('lab');
    for (const name of ['a', 'b']) {
      succeeded(await cluster.call('POST', accounts, { metadata: { name } }));
      tokens[name] = succeeded(await cluster.call('POST', `${accounts}/${name}/token`, {})).body.status.token;
    }
  });

  const file = (context, user, userName = context, more = {}) =>
    scratchFile(
      'config',
      JSON.stringify({
        ...admin,
        clusters: [{ name: 'test', cluster: { ...admin.clusters[0].cluster, ...more } }],
        users: [{ name: userName, user }],
        contexts: [{ name: context, context: { cluster: 'test', user: userName } }],
        'current-context': context,
      }),
    );
  const review = async (config) =>
    JSON.parse(
      await bodyOf(
        await request(config, '/apis/authentication.k8s.io/v1/selfsubjectreviews', {
          timeoutMs: 20_000,
          send: { method: 'POST', body: JSON.stringify(WHO_AM_I) },
        }),
      ),
    );
  const ask = async (config) => identity(await review(config));
  function load(files, context?) {
    process.env.KUBECONFIG = files.join(delimiter);
    return loadKubeConfig({ context });
  }

  async function expectUser(name, files, context?) {
    const args = [
      'auth',
      'whoami',
      '-o=json',
      `--cache-dir=${scratchFolder()}`,
      ...(context ? [`--context=${context}`] : []),
    ];
    const { stdout } = await run(kubernetes.kubectl, args, { env: { KUBECONFIG: files.join(delimiter) } });
    const ours = await ask(load(files, context));
    expect([ours, ours]).toEqual([identity(JSON.parse(stdout)), expect.stringContaining(name)]);
  }

  test("in a list, the first file's current context and names win, and missing or empty files are passed over", async () => {
    const [a, b] = [file('a', { token: tokens.a }), file('b', { token: tokens.b })];
    await expectUser('lab:a', ['/no/such/file', scratchFile('empty', ''), '', a, b]);
    await expectUser('lab:b', [a, b], 'b');
    await expectUser('lab:a', [file('a', { token: tokens.a }, 'same'), file('b', { token: tokens.b }, 'same')], 'b');
  });

  test('a tokenFile is found beside the kubeconfig, and outranks a token', async () => {
    const config = file('a', { tokenFile: 'token', token: tokens.a });
    writeFileSync(join(dirname(config), 'token'), `${tokens.b}\n`);
    await expectUser('lab:b', [config]);
  });

  test('impersonation carries its groups', () =>
    expectUser('someone testers', [file('a', { ...admin.users[0].user, as: 'someone', 'as-groups': ['testers'] })]));

  test('impersonation carries its uid and extras', async () => {
    const as = { as: 'someone', 'as-uid': '7', 'as-user-extra': { 'example.com/scope': ['a', 'b'] } };
    const { status } = await review(load([file('a', { ...admin.users[0].user, ...as })]));
    expect(status.userInfo).toMatchObject({ uid: '7', extra: as['as-user-extra'] });
  });

  test('an exec plugin is found beside the kubeconfig, is told the API version, and runs once', async () => {
    const exec = {
      apiVersion: 'client.authentication.k8s.io/v1',
      command: './plugin',
      interactiveMode: 'Never',
      env: [{ name: 'TOKEN', value: tokens.b }],
    };
    const config = file('a', { exec });
    const runs = scratchFile('runs', '');
    const script = `#!${process.execPath}
      require('fs').appendFileSync(${JSON.stringify(runs)}, 'x');
      console.log(JSON.stringify({ ...JSON.parse(process.env.KUBERNETES_EXEC_INFO), status: { token: process.env.TOKEN } }));`;
    writeFileSync(join(dirname(config), 'plugin'), script, { mode: 0o755 });
    await expectUser('lab:b', [config]);
    writeFileSync(runs, '');
    const loaded = load([config]);
    await Promise.all([ask(loaded), ask(loaded), ask(loaded)]);
    expect(readFileSync(runs, 'utf8')).toBe('x');
  });

  test('an exec plugin gets the CA and its config, and runs again once its credential is refused', async () => {
    const [told, extension] = [scratchFile('told', ''), { audience: 'lab' }];
    const script = `#!${process.execPath}
      const fs = require('fs'), told = ${JSON.stringify(told)}, info = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
      const token = fs.readFileSync(told, 'utf8') ? ${JSON.stringify(tokens.b)} : 'revoked';
      fs.appendFileSync(told, JSON.stringify(info.spec.cluster) + '\\n');
      console.log(JSON.stringify({ ...info, status: { token } }));`;
    const exec = {
      apiVersion: 'client.authentication.k8s.io/v1',
      command: './plugin',
      interactiveMode: 'Never',
      provideClusterInfo: true,
    };
    const config = file('a', { exec }, 'a', { extensions: [{ name: 'client.authentication.k8s.io/exec', extension }] });
    writeFileSync(join(dirname(config), 'plugin'), script, { mode: 0o755 });
    expect(await ask(load([config]))).toContain('lab:b');
    await expectUser('lab:b', [config]);
    const [ours, again, kubectls] = jsonLines(readFileSync(told, 'utf8'));
    expect([ours, again]).toEqual([kubectls, kubectls]);
    expect(ours).toMatchObject({ config: extension, 'certificate-authority-data': cluster.ca.toString('base64') });
  });

  test('HTTPS_PROXY carries the calls', async () => {
    const tunnels = [];
    const proxy = createServer().on('connect', ({ url }, client) => {
      tunnels.push(url);
      const server = connect(cluster.port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
      for (const [from, to] of [
        [client, server],
        [server, client],
      ])
        from.on('error', () => to.destroy()).pipe(to);
    });
    await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('HTTPS_PROXY', `127.0.0.1:${proxy.address().port}`).stubEnv('NO_PROXY', 'other.invalid');
    await expectUser('lab:a', [
      file('a', { token: tokens.a }, 'a', { server: 'https://cluster.invalid', 'tls-server-name': 'kubernetes' }),
    ]);
    expect([new Set(tunnels), tunnels.length > 1]).toEqual([new Set(['cluster.invalid:443']), true]);
  });

  test('a listing that expires goes on from where it was', async () => {
    const config = load([cluster.kubeconfig]);
    const names = [];
    let pagesRead = 0;
    for await (const { items } of pages(config, '/api/v1/namespaces/lab/serviceaccounts', 1)) {
      names.push(...items.map(({ metadata }) => metadata.name));
      await cluster.createNamespace(`later-${pagesRead++}`);
      const { metadata } = (await cluster.call('GET', '/api/v1/namespaces?limit=1')).body;
      await fetch(`${cluster.etcdUrl}/v3/kv/compaction`, {
        method: 'POST',
        body: JSON.stringify({ revision: metadata.resourceVersion }),
      });
    }
    expect([names, pagesRead]).toEqual([['a', 'b'], 3]);
  });

  test('what is wrong is named, and no credential is quoted', async () => {
    expect(() => load([file('a', {})], 'other')).toThrow('has no context other');
    expect(() => load([scratchFile('config', 'users:\n- token: hunter2\n bad')])).toThrow(
      /^cannot read the kubeconfig (?!.*hunter2)/s,
    );
    await expect(
      ask(load([file('a', { exec: { command: 'no-such-plugin', installHint: 'Install it.' } })])),
    ).rejects.toThrow('no-such-plugin. Install it.');
  });
});
