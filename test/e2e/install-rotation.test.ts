import { expect, inject, test } from 'vitest';
import { installManifest } from '../../scripts/install-manifest.js';
import { objectIn } from '../support/actors.js';
import { install, steadyWrites } from '../support/chart-install.js';
import { clientCertificate } from '../support/client-certificate.js';
import { startControlPlane } from '../support/control-plane.js';
import { Machine } from '../support/kinds.js';
import { scratchFile, until } from '../support/processes.js';

const { kubernetes, helm } = inject('tools');

/** The API server's side of --client-ca, as docs/security.md gives it. */
function admissionConfiguration({ cert, key }) {
  const user = { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) };
  const kubeConfigFile = scratchFile(
    'kubeconfig',
    JSON.stringify({ apiVersion: 'v1', kind: 'Config', users: [{ name: '*', user }] }),
  );
  const apiVersion = 'apiserver.config.k8s.io/v1';
  const configuration = { apiVersion, kind: 'WebhookAdmissionConfiguration', kubeConfigFile };
  const plugins = ['MutatingAdmissionWebhook', 'ValidatingAdmissionWebhook'].map((name) => ({ name, configuration }));
  return scratchFile('admission.json', JSON.stringify({ apiVersion, kind: 'AdmissionConfiguration', plugins }));
}

test.skipIf(!kubernetes || !helm)(
  'under failurePolicy: Fail, no write fails or goes unrecorded through a renewal and a rolling restart',
  { timeout: 240_000 },
  async () => {
    const client = await clientCertificate();
    const cluster = await startControlPlane(kubernetes, {
      flags: [`--admission-control-config-file=${admissionConfiguration(client.pair)}`],
    });
    const values = {
      mode: 'enforce',
      // A long timeout keeps a busy test machine from passing for an outage.
      webhook: { failurePolicy: 'Fail', timeoutSeconds: 10 },
      certificates: { lifetimeSeconds: 60 },
      shutdownDelaySeconds: 3,
      clientCAConfigMap: 'api-server-ca',
    };
    const canary = objectIn(cluster, 'default', Machine);
    await canary.person().create({ spec: { clusterName: 'lab', providerID: 'a://1' } });
    const installed = await install(cluster, installManifest(helm, values));
    await cluster.kubectl([
      '-n',
      'patchguard-system',
      'create',
      'configmap',
      'api-server-ca',
      `--from-file=ca.crt=${client.caFile}`,
    ]);
    const clobber = async () =>
      (await canary.controller('careless', { dryRun: 'All' }).merge({ spec: { providerID: null } })).code;
    await expect.poll(clobber).toBe(500); // so a missing replica does show

    const replicas = await Promise.all([installed.startReplica(), installed.startReplica()]);
    await expect.poll(clobber).toBe(403);
    const first = await installed.secret();
    const firstPaths = await installed.paths();
    const writes = await steadyWrites([1, 2, 3].map(() => objectIn(cluster, 'default', Machine)));

    // Each change of a caBundle makes the API server open new connections, so every step meets fresh handshakes.
    const authorities = async () => atob((await installed.secret())['ca.crt']).match(/-----BEGIN[^-]+-----[^-]+/g);
    await until(async () => (await authorities()).length === 2);
    expect((await installed.secret())['tls.crt']).toBe(first['tls.crt']);
    await until(async () => (await authorities()).length === 1);
    expect(atob(first['ca.crt'])).not.toContain((await authorities())[0]);
    await writes.more(50);
    for (const path of await installed.paths()) expect(firstPaths).not.toContain(path);
    for (const replica of replicas) expect(await replica.metric('patchguard_unverified_reviews_total')).toBe(0);

    for (const old of replicas) {
      await installed.startReplica();
      expect(await old.terminate()).toBe(0);
    }
    await writes.more(50);
    expect(await writes.stop()).toEqual([]);
    expect(await clobber()).toBe(403);
  },
);
