import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import {
  field,
  isObject,
  type Json,
  type JsonObject,
  listField,
  objectField,
  textField,
  without,
} from '../../engine/fields/json.js';
import { parseYaml } from '../../engine/fields/yaml-text.js';
import { InputError, messageOf } from '../../engine/text/input-error.js';
import { printable } from '../../engine/text/phrases.js';
import { addCredentials } from './credentials.js';
import { isInPod } from './pod.js';
import { proxyFor } from './proxy.js';

/** Which cluster a command is to reach. */
export interface Target {
  readonly kubeconfig?: string;
  readonly context?: string;
}

interface File {
  readonly folder: string;
  readonly content: Json | undefined;
}

const FILE_KEYS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];

/** A file that the flag names must exist. One of the list need not. */
function filesOf({ kubeconfig }: Target): string[] {
  const listed = process.env.KUBECONFIG
    ? process.env.KUBECONFIG.split(delimiter)
    : [join(homedir(), '.kube', 'config')];
  return kubeconfig ? [kubeconfig] : listed.filter((file) => existsSync(file));
}

export const hasKubeConfig = (target: Target): boolean => filesOf(target).length > 0 || isInPod();

function read(file: string): File {
  try {
    return { folder: dirname(file), content: parseYaml(readFileSync(file, 'utf8'), { json: true })[0] };
  } catch (error) {
    throw new InputError(printable(`cannot read the kubeconfig ${file}: ${messageOf(error)}`));
  }
}

/** The entry of the first file that has one of this name, with its paths made absolute. */
function entryOf(files: readonly File[], sort: 'context' | 'cluster' | 'user', name: string): JsonObject | undefined {
  for (const { folder, content } of files) {
    const found = listField(content, `${sort}s`).find((entry) => String(field(entry, 'name')) === name);
    if (!found) continue;
    const entry = { ...objectField(found, sort) };
    for (const key of FILE_KEYS) if (textField(entry, key)) entry[key] = resolve(folder, textField(entry, key));
    const command = textField(entry.exec, 'command');
    if (isObject(entry.exec) && command.includes('/'))
      entry.exec = { ...entry.exec, command: resolve(folder, command) };
    return entry;
  }
  return undefined;
}

function withProxy(config: KubeConfig): KubeConfig {
  config.clusters = config.clusters.map((each) => ({
    ...each,
    // kubectl has a SOCKS proxy resolve the server's name, which the library does only under this scheme.
    proxyUrl: (each.proxyUrl || proxyFor(each.server))?.replace(/^socks5:/, 'socks5h:'),
  }));
  return config;
}

export function podKubeConfig(): KubeConfig {
  const config = new KubeConfig();
  config.loadFromCluster();
  return withProxy(config);
}

/** The cluster and user that kubectl would pick. The library merges files the other way round, and refuses a name that is in two. */
export function loadKubeConfig(target: Target): KubeConfig {
  const files = filesOf(target).map(read);
  if (files.length === 0 && !target.context && isInPod()) return podKubeConfig();
  if (files.length === 0) throw new InputError('there is no kubeconfig: pass --kubeconfig');
  const name =
    target.context ?? files.map(({ content }) => String(field(content, 'current-context') ?? '')).find(Boolean);
  if (!name) throw new InputError('the kubeconfig has no current context: pass --context');
  const context = entryOf(files, 'context', name);
  if (!context)
    throw new InputError(
      printable(`the kubeconfig has no context ${name}: \`kubectl config get-contexts\` lists them`),
    );
  const cluster = entryOf(files, 'cluster', String(context.cluster));
  if (!cluster?.server)
    throw new InputError(printable(`the kubeconfig's context ${name} has no cluster with a server`));
  // As with `kubectl proxy`. The library would send credentials in the clear.
  const isPlainHttp = textField(cluster, 'server').startsWith('http:');
  const entries = Object.entries(entryOf(files, 'user', String(context.user)) ?? {});
  const user = Object.fromEntries(entries.filter(([key]) => !isPlainHttp || /^as(-|$)/.test(key)));

  const config = new KubeConfig();
  config.loadFromString(
    JSON.stringify({
      'current-context': name,
      contexts: [{ name, context: { cluster: name, user: name } }],
      clusters: [{ name, cluster: { ...cluster, ...(isPlainHttp && { 'insecure-skip-tls-verify': true }) } }],
      users: [{ name, user: without(user, user.tokenFile ? ['exec', 'token'] : ['exec']) }],
    }),
  );
  addCredentials(config, user, cluster);
  return withProxy(config);
}
