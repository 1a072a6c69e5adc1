import type { Filters } from '../findings/filters.js';
import { escapeGlob } from '../policy/patterns.js';
import { HOME_NAMESPACE } from '../policy/vocabulary.js';
import type { Case } from './case.js';
import { OTHER_USERS } from './cases.js';

interface SourceFlags extends Filters, Partial<Record<'store' | 'policies' | 'kubeconfig' | 'context', string>> {
  readonly policy?: readonly string[];
}

/** Those that can leave out a part of a case. Its id says the rest. */
export type PartFilters = Pick<Filters, 'namespace' | 'name' | 'id' | 'since'>;

export type CaseVerb = 'explain' | 'allow' | 'protect' | 'restore' | 'findings';

/** One word to a POSIX shell, whatever it holds. */
export function shellWord(text: string): string {
  return /^[\w./:@+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The end of a command line. The page runs this too, on the filters that are chosen there. */
export function filterWords({ namespace, name, id, since }: PartFilters): string {
  const from = since === undefined ? undefined : new Date(since).toISOString().replace(/\.\d+/, '');
  return Object.entries({ namespace, name, id, since: from })
    .map(([flag, value]) => (value === undefined ? '' : ` --${flag} ${shellWord(value)}`))
    .join('');
}

const line = (...words: string[]): string => ['patchguard', ...words].map(shellWord).join(' ');
const flag = (name: string, value: string | undefined): string[] => (value === undefined ? [] : [`--${name}`, value]);

const fileWord = (file: string): string => (file === '-' ? 'FILE' : file.replace(/^-/, './-'));

/** The commands that can answer a case. */
export function verbsFor({ user, rule, paths, hasLostValues }: Case): CaseVerb[] {
  if (user === OTHER_USERS) return [];
  const verbs: CaseVerb[] = ['explain', 'allow'];
  if (rule === 'deletion' || paths.pressing.some(({ harms }) => harms.size > 0)) verbs.push('protect');
  return hasLostValues ? [...verbs, 'restore'] : verbs;
}

/** Commands that read the same findings as this run did. Standard input is gone by then. */
export class CommandLines {
  readonly filters: PartFilters;
  private readonly cluster: readonly string[];
  private readonly source: readonly string[];
  private readonly policy: readonly string[];

  constructor(files: readonly string[], flags: SourceFlags) {
    const { store, policies, policy = [], kubeconfig, context, namespace, name, id, since } = flags;
    this.cluster = [...flag('kubeconfig', kubeconfig), ...flag('context', context)];
    this.source = [
      ...files.map(fileWord),
      ...flag('store', store === HOME_NAMESPACE ? undefined : store),
      ...this.cluster,
    ];
    this.policy = [...flag('policies', policies), ...policy.flatMap((file) => flag('policy', fileWord(file)))];
    this.filters = { namespace, name, id, since };
  }

  takeBack(namespace: string, decision: string): string {
    return ['kubectl', ...this.cluster, '-n', namespace, 'delete', 'policies.patchguard.io', decision]
      .map(shellWord)
      .join(' ');
  }

  /** Of one finding or, with no id, the start of that command. */
  restore(id?: string): string {
    return line('restore', ...this.source, ...this.policy) + filterWords({ id: id && escapeGlob(id) });
  }

  about({ id }: Pick<Case, 'id'>, verb: CaseVerb, filters = this.filters): string {
    const { source, policy } = this;
    const words = verb === 'restore' || verb === 'findings' ? [...source, '--case', id] : [id, ...source];
    return line(verb, ...words, ...(verb === 'findings' ? [] : policy)) + filterWords(filters);
  }

  forCase(found: Case): Partial<Record<CaseVerb, string>> {
    return Object.fromEntries(verbsFor(found).map((verb) => [verb, this.about(found, verb)]));
  }
}
