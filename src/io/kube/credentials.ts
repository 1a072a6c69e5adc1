import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import type { KubeConfig } from '@kubernetes/client-node';
import {
  field,
  type Json,
  type JsonObject,
  listField,
  objectField,
  textField,
  without,
} from '../../engine/fields/json.js';

const EXEC_EXTENSION = 'client.authentication.k8s.io/exec';

/** Each configuration's latest run of its exec plugin. */
const runs = new WeakMap<KubeConfig, { status: Promise<JsonObject> | undefined; at: number }>();

/** Has the plugin run again, unless it has since the refused call was sent. Returns whether there is one. */
export function forgetCredential(config: KubeConfig, sentAt: number): boolean {
  const run = runs.get(config);
  if (run && run.at <= sentAt) run.status = undefined;
  return run !== undefined;
}

/** What `provideClusterInfo` tells a plugin. */
async function clusterInfo(cluster: JsonObject): Promise<JsonObject> {
  const caFile = textField(cluster, 'certificate-authority');
  const config = field(
    listField(cluster, 'extensions').find((each) => field(each, 'name') === EXEC_EXTENSION),
    'extension',
  );
  return {
    ...without(cluster, ['extensions', 'certificate-authority']),
    ...(caFile && { 'certificate-authority-data': await readFile(caFile, 'base64') }),
    ...(config !== undefined && { config }),
  };
}

/**
 * The library gives a plugin no KUBERNETES_EXEC_INFO, hides its prompt for a login, runs it for each call unless the
 * credential has an expiry, and quotes in an error what it printed.
 */
async function runPlugin(exec: JsonObject, cluster: JsonObject): Promise<JsonObject> {
  const interactive = process.stdin.isTTY === true && exec.interactiveMode !== 'Never';
  const spec = { interactive, ...(exec.provideClusterInfo === true && { cluster: await clusterInfo(cluster) }) };
  const env = {
    ...process.env,
    ...Object.fromEntries(listField(exec, 'env').map((each) => [textField(each, 'name'), textField(each, 'value')])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion: exec.apiVersion, spec }),
  };
  const command = textField(exec, 'command');
  const plugin = spawn(command, listField(exec, 'args').map(String), {
    env,
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
  });
  const [output, [code]] = await Promise.all([text(plugin.stdout), once(plugin, 'close')]).catch(() => {
    throw new Error(`cannot run the kubeconfig's exec plugin ${command}. ${textField(exec, 'installHint')}`);
  });
  if (code !== 0) throw new Error(`the kubeconfig's exec plugin ${command} exited with ${code}`);
  try {
    return objectField(JSON.parse(output) as Json, 'status');
  } catch {
    throw new Error(`the kubeconfig's exec plugin ${command} printed no JSON`); // the parser would quote the token
  }
}

/** The library sends only the user's name. */
function impersonation(user: JsonObject): Record<string, string[]> {
  const headers = [
    ['Uid', [textField(user, 'as-uid')].filter(Boolean)],
    ['Group', listField(user, 'as-groups')],
    ...Object.keys(objectField(user, 'as-user-extra')).map(
      (key) => [`Extra-${encodeURIComponent(key)}`, listField(user['as-user-extra'], key)] as const,
    ),
  ] as const;
  return Object.fromEntries(headers.map(([name, values]) => [`Impersonate-${name}`, values.map(String)]));
}

/** With any of these, kubectl leaves the plugin alone. */
const OWN_CREDENTIALS = ['token', 'tokenFile', 'username', 'client-certificate', 'client-certificate-data'];

/** What the library does not read of a kubeconfig's user, or gets wrong: `tokenFile`, `exec` and impersonation. */
export function addCredentials(config: KubeConfig, user: JsonObject, cluster: JsonObject): void {
  const credential = (): Promise<JsonObject> => {
    const latest = runs.get(config) ?? { status: undefined, at: 0 };
    const run = (): Promise<JsonObject> => {
      latest.at = performance.now();
      return runPlugin(objectField(user, 'exec'), cluster);
    };
    const unlessExpired = (status: JsonObject) =>
      Date.parse(textField(status, 'expirationTimestamp')) <= Date.now() ? run() : status;
    latest.status = latest.status?.then(unlessExpired, run) ?? run();
    runs.set(config, latest);
    return latest.status;
  };
  config.addAuthenticator({
    isAuthProvider: () => true,
    async applyAuthentication(_user, options) {
      const tokenFile = textField(user, 'tokenFile');
      const status = user.exec && !OWN_CREDENTIALS.some((key) => user[key]) ? await credential() : {};
      const token = tokenFile ? (await readFile(tokenFile, 'utf8')).trim() : textField(status, 'token');
      const headers = {
        ...options.headers,
        ...(token && { Authorization: `Bearer ${token}` }),
        ...impersonation(user),
      };
      const pair = status.clientKeyData && { cert: status.clientCertificateData, key: status.clientKeyData };
      Object.assign(options, { headers }, pair);
    },
  });
}
