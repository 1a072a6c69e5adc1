import { escapeGlob } from '../policy/patterns.js';

export const HOW_TO_RESTORE =
  'To get values back, run a restore command with the id of any loss. It shows its plan, and --apply sends it. ' +
  'Filters such as --user and --namespace in place of --id restore many objects at once.';

/** One word to a POSIX shell, whatever it holds. */
export function shellWord(text: string): string {
  return /^[\w./:@+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The start of a command that reads the same findings as the report did. Standard input is gone by then. */
export function restoreFrom(
  file: string | undefined,
  { store, kubeconfig, context }: Partial<Record<'store' | 'kubeconfig' | 'context', string>>,
): string {
  const source = file === undefined ? ['--store', store ?? ''] : [file === '-' ? 'FILE' : file.replace(/^-/, './-')];
  const cluster = [...(kubeconfig ? ['--kubeconfig', kubeconfig] : []), ...(context ? ['--context', context] : [])];
  return ['patchguard', 'restore', ...source, ...cluster].map(shellWord).join(' ');
}

export function restoreCommand(start: string, id: string): string {
  return `${start} --id ${shellWord(escapeGlob(id))}`;
}
