// Finds the programs that tests and benchmarks run, and installs missing ones from conda-forge into a cache folder.
import { execFileSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'patchguard');
const KUBERNETES = process.env.KUBERNETES_VERSION ?? '1.34.3';

const inFolders = (folders, name) =>
  folders.map((folder) => folder && join(folder, name)).find((file) => file && existsSync(file));
export const onPath = (name) => inFolders((process.env.PATH ?? '').split(delimiter), name);

function allOf(names, find) {
  const files = names.map(find);
  return files.every(Boolean) ? Object.fromEntries(names.map((name, at) => [name, files[at]])) : undefined;
}

function fromConda(folder, packages, names) {
  const prefix = join(CACHE, folder);
  const installed = () => allOf(names, (name) => inFolders([join(prefix, 'bin')], name));
  const installer = ['micromamba', 'mamba', 'conda'].map(onPath).find(Boolean);
  if (installed() || !installer) return installed();
  console.error(`Installing ${packages.join(', ')} from conda-forge into ${prefix}`);
  try {
    const args = ['create', '-q', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages];
    execFileSync(installer, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  } catch {
    rmSync(prefix, { recursive: true, force: true });
  }
  return installed();
}

/** KUBERNETES_VERSION asks for that very version, so it passes over whatever else is installed. */
export function findKubernetes() {
  const names = ['kube-apiserver', 'etcd', 'kubectl'];
  const packages = [`kubernetes-server=${KUBERNETES}`, `kubernetes-client=${KUBERNETES}`, 'etcd'];
  const present = allOf(names, (name) => inFolders([process.env.KUBEBUILDER_ASSETS], name) ?? onPath(name));
  return (!process.env.KUBERNETES_VERSION && present) || fromConda(`kubernetes-${KUBERNETES}`, packages, names);
}

export const findHelm = () => onPath('helm') ?? fromConda('helm', ['kubernetes-helm'], ['helm'])?.helm;
export const findOpa = () => onPath('opa') ?? fromConda('opa', ['opa'], ['opa'])?.opa;
export const findChromium = () =>
  process.env.CHROMIUM ?? ['chromium', 'chromium-browser', 'google-chrome'].map(onPath).find(Boolean);

export const HOW_TO_GET_KUBERNETES =
  'put kube-apiserver, etcd and kubectl in KUBEBUILDER_ASSETS or on PATH, or install micromamba, mamba or conda';
