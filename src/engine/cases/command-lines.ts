import { escapeGlob } from '../policy/patterns.js';
import { HOME_NAMESPACE } from '../policy/vocabulary.js';
import type { Case } from './case.js';
import { OTHER_USERS } from './cases.js';

type SourceFlags = Partial<Record<'store' | 'policies' | 'kubeconfig' | 'context', string>>;

/** One word to a POSIX shell, whatever it holds. */
export function shellWord(text: string): string {
  return /^[\w./:@+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

const line = (...words: string[]): string => ['patchguard', ...words].map(shellWord).join(' ');
const flag = (name: string, value: string | undefined): string[] => (value ? [`--${name}`, value] : []);

/** Commands that read the same findings as this run did. Standard input is gone by then. */
export class CommandLines {
  private readonly source: readonly string[];
  private readonly cluster: readonly string[];

  constructor(files: readonly string[], { store, policies, kubeconfig, context }: SourceFlags) {
    this.cluster = [...flag('kubeconfig', kubeconfig), ...flag('context', context)];
    this.source = [
      ...files.map((file) => (file === '-' ? 'FILE' : file.replace(/^-/, './-'))),
      ...flag('store', store === HOME_NAMESPACE ? undefined : store),
      ...this.cluster,
      ...flag('policies', policies),
    ];
  }

  takeBack(namespace: string, decision: string): string {
    return ['kubectl', ...this.cluster, '-n', namespace, 'delete', 'policies.patchguard.io', decision]
      .map(shellWord)
      .join(' ');
  }

  restoreFinding(id: string): string {
    return line('restore', ...this.source, '--id', escapeGlob(id));
  }

  /** Those that apply to this case. */
  forCase({
    id,
    user,
    rule,
    paths,
    hasLostValues,
  }: Case): Partial<Record<'explain' | 'allow' | 'protect' | 'restore', string>> {
    if (user === OTHER_USERS) return {};
    const about = (verb: string): string => line(verb, id, ...this.source);
    return {
      explain: about('explain'),
      allow: about('allow'),
      ...((rule === 'deletion' || paths.pressing.some(({ harms }) => harms.size > 0)) && { protect: about('protect') }),
      ...(hasLostValues && { restore: line('restore', ...this.source, '--case', id) }),
    };
  }
}
