import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const BINARIES = { 'kube-apiserver': 'TEST_ASSET_KUBE_APISERVER', etcd: 'TEST_ASSET_ETCD' } as const;
export type Binary = keyof typeof BINARIES;

/** kubebuilder's suites name a folder in bin/k8s in their code, where nothing outside them can read it. */
function scaffoldedFolder(from: string): string | undefined {
  const folder = join(from, 'bin', 'k8s');
  const [first] = existsSync(folder) ? readdirSync(folder).sort() : [];
  if (first) return join(folder, first);
  return dirname(from) === from ? undefined : scaffoldedFolder(dirname(from));
}

/** Where envtest would look. `named` is what its own variable held, before that was pointed at the wrapper. */
export function binaryPath(name: Binary, named: string | undefined): string {
  return (
    named ||
    join(process.env.KUBEBUILDER_ASSETS || scaffoldedFolder(process.cwd()) || '/usr/local/kubebuilder/bin', name)
  );
}

export const missingText = (name: Binary, path: string): string =>
  `cannot run ${name} at ${path}: set KUBEBUILDER_ASSETS to the folder that holds it, as \`setup-envtest use -p path\` prints it`;

/** A flag's value. As in Go, the last one counts. */
export function flagIn(args: readonly string[], name: string): string | undefined {
  const at = args.findLastIndex((arg) => arg === `--${name}` || arg.startsWith(`--${name}=`));
  return at < 0 ? undefined : args[at]?.slice(name.length + 3) || args[at + 1];
}
