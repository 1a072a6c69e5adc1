import { escapeGlob } from '../policy/patterns.js';
import { HOME_NAMESPACE, isLossRule } from '../policy/vocabulary.js';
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
  private readonly policies: readonly string[];

  constructor(files: readonly string[], { store, policies, kubeconfig, context }: SourceFlags) {
    this.source = [
      ...files.map((file) => (file === '-' ? 'FILE' : file.replace(/^-/, './-'))),
      ...flag('store', store === HOME_NAMESPACE ? undefined : store),
      ...flag('kubeconfig', kubeconfig),
      ...flag('context', context),
    ];
    this.policies = flag('policies', policies);
  }

  restoreFinding(id: string): string {
    return line('restore', ...this.source, '--id', escapeGlob(id));
  }

  /** Those that apply to this case. */
  forCase({
    id,
    user,
    kind,
    rule,
    paths,
    hasLostValues,
  }: Case): Partial<Record<'explain' | 'allow' | 'protect' | 'restore', string>> {
    if (user === OTHER_USERS) return {};
    const about = (verb: string): string => line(verb, id, ...this.source, ...this.policies);
    const filters = ['--user', escapeGlob(user), '--kind', escapeGlob(kind), '--rule', rule];
    return {
      explain: about('explain'),
      allow: about('allow'),
      ...(isLossRule(rule) && paths.pressing.some((each) => each.isProtectable) && { protect: about('protect') }),
      ...(hasLostValues && { restore: line('restore', ...this.source, ...filters) }),
    };
  }
}
