import { LRUCache } from 'lru-cache';
import type { Json } from '../fields/json.js';
import type { KeyNames } from '../fields/keyed-list.js';
import type { Path } from '../fields/path.js';
import { cached } from '../text/collections.js';
import type { Update } from '../write/update.js';
import { builtInPolicy } from './built-in.js';
import type { PolicyDecision } from './decisions.js';
import { mapLists, mergePolicies } from './merge.js';
import { anyGlob, type Matcher, PathPatterns } from './patterns.js';
import { type PolicyData, policySchema } from './schema.js';
import type { Harm } from './vocabulary.js';
import { type BlockLevel, isRemovalRule, type Mode, REMOVAL_RULES, type RuleId, type Setting } from './vocabulary.js';

/** The flags that outrank a policy file. */
export interface PolicyFlags {
  readonly mode?: Mode;
  readonly dryRun?: boolean;
  /** The decisions have yet to be read, and one of them may allow what would be blocked. */
  readonly isIncomplete?: boolean;
}

/** What to do about one write's findings. */
export interface Behaviour {
  readonly mode: Mode;
  readonly blockAt: BlockLevel;
  readonly rules: Partial<Record<RuleId, Setting>>;
}

/** Whether one `allow` entry covers all of these places. Each loss is asked about alone, and any other finding whole. */
export type Allows = (places: readonly { readonly path: Path; readonly value?: Json }[]) => boolean;

const BUILT_IN = policySchema.parse({ ...builtInPolicy, builtIn: false });

type Selector = Partial<Record<'groups' | 'kinds' | 'namespaces' | 'names' | 'users', string[]>>;
type Secrecy = 'redact' | 'harmless' | 'mask' | 'unmask';
type Excuses = (update: Update, manager: () => string) => boolean;
type Matchers<Lists> = { readonly [Name in keyof Lists]: Matcher };

const orAll = (globs: readonly string[] | undefined): Matcher => (globs ? anyGlob(globs) : () => true);

/** An entry's selectors, in two parts. Few writes differ in the first, so its answer is remembered. */
interface Selects {
  fitsWriterAndKind(update: Update): boolean;
  fitsObject(update: Update): boolean;
}

interface PathsEntry extends Selects {
  /** Its position in its list. */
  readonly at: number;
  readonly paths: string[];
}

interface Entries extends Record<Secrecy, readonly PathsEntry[]> {
  readonly overrides: readonly (Selects & { behaviour: Partial<Behaviour> })[];
  readonly allow: readonly (Selects & { manager?: Matcher; rules: readonly RuleId[]; paths?: PathPatterns })[];
  readonly protect: readonly (PathsEntry & { excuses: Excuses; namesUsers: boolean; against: readonly Harm[] })[];
}

function selects(selector: Selector): Selects {
  const group = orAll(selector.groups);
  const kind = orAll(selector.kinds);
  const namespace = orAll(selector.namespaces);
  const name = orAll(selector.names);
  const user = orAll(selector.users);
  return {
    fitsWriterAndKind: (update) => kind(update.kind) && user(update.user) && group(update.group),
    fitsObject: (update) => namespace(update.namespace) && name(update.name),
  };
}

function excuses({ users = [], managers = [] }: PolicyData['protect'][number]['except'] = {}): Excuses {
  const user = anyGlob(users);
  const manager = anyGlob(managers);
  return (update, managerOf) => user(update.user) || (managers.length > 0 && manager(managerOf()));
}

function inForce(own: PolicyData, flags: PolicyFlags): PolicyData & Behaviour {
  const { mode = 'dry-run', blockAt = 'error', rules = {}, ...rest } = own.builtIn ? mergePolicies(BUILT_IN, own) : own;
  if (!flags.dryRun && !flags.isIncomplete) return { mode: flags.mode ?? mode, blockAt, rules, ...rest };
  const overrides = rest.overrides.map(({ mode: _outranked, ...override }) => override);
  return { mode: 'dry-run', blockAt, rules, ...rest, overrides };
}

function withDecisions(own: PolicyData, decisions: readonly PolicyDecision[]): PolicyData {
  const specs = [own, ...decisions.flatMap(({ spec }) => spec ?? [])];
  return {
    ...own,
    overrides: specs.flatMap(({ overrides }) => overrides),
    allow: specs.flatMap(({ allow }) => allow),
    protect: specs.flatMap(({ protect }) => protect),
  };
}

function entriesOf(data: PolicyData): Entries {
  const withPaths = (entry: Selector & { paths?: string[] }, at: number): PathsEntry => ({
    ...selects(entry),
    at,
    paths: entry.paths ?? [],
  });
  return {
    overrides: data.overrides.map((behaviour) => ({ ...selects(behaviour), behaviour })),
    allow: data.allow.map((entry) => ({
      ...selects(entry),
      manager: entry.managers && anyGlob(entry.managers),
      rules: entry.rules ?? REMOVAL_RULES,
      paths: entry.paths && PathPatterns.of(entry.paths),
    })),
    protect: data.protect.map((entry, at) => ({
      ...withPaths(entry, at),
      excuses: excuses(entry.except),
      namesUsers: entry.users !== undefined,
      against: entry.against ?? ['removal'],
    })),
    redact: data.redact.map(withPaths),
    harmless: data.harmless.map(withPaths),
    mask: data.mask.map(withPaths),
    unmask: data.unmask.map(withPaths),
  };
}

function narrowedTo(update: Update, entries: Entries): Entries {
  const lists = Object.entries(entries) as [keyof Entries, readonly Selects[]][];
  const narrowed = lists.map(([list, all]) => [list, all.filter((entry) => entry.fitsWriterAndKind(update))]);
  return Object.fromEntries(narrowed) as Entries;
}

const NO_PATTERNS = PathPatterns.of([]);

/** A policy file, the built-in policy, the decisions and the flags, merged and ready to be matched against writes. */
export class Policy {
  /** Complete in itself: saved as a file, it behaves the same. */
  readonly data: PolicyData & Behaviour;
  /** Whether --dry-run outranks the file. */
  readonly emergencySwitch: boolean;
  readonly isIncomplete: boolean;
  readonly managers: Matchers<PolicyData['managers']>;
  readonly users: Matchers<PolicyData['users']>;
  readonly fields: Matchers<PolicyData['fields']>;
  private readonly aliases: readonly Matcher[];
  private readonly entries: Entries;
  private readonly narrowed = new LRUCache<string, Entries>({ max: 10_000 });
  /** One write asks many times in a row. */
  private latest?: Pick<Update, 'group' | 'kind' | 'user'> & { readonly entries: Entries };
  private readonly compiled = new LRUCache<string, PathPatterns>({ max: 2000 });

  constructor(
    own: PolicyData = policySchema.parse({}),
    flags: PolicyFlags = {},
    decisions: readonly PolicyDecision[] = [],
  ) {
    this.data = inForce(withDecisions(own, decisions), flags);
    this.emergencySwitch = flags.dryRun ?? false;
    this.isIncomplete = flags.isIncomplete ?? false;
    this.managers = mapLists(this.data.managers, (list) => anyGlob(list));
    this.users = mapLists(this.data.users, (list) => anyGlob(list));
    this.fields = mapLists(this.data.fields, (list) => anyGlob(list));
    this.aliases = this.data.managers.aliases.map((glob) => anyGlob([glob]));
    this.entries = entriesOf(this.data);
  }

  behaviourFor(update: Update): Behaviour {
    let result: Behaviour = this.data;
    for (const { behaviour } of this.fitting('overrides', update)) {
      const { mode = result.mode, blockAt = result.blockAt } = behaviour;
      result = { mode, blockAt, rules: { ...result.rules, ...behaviour.rules } };
    }
    return result;
  }

  /** The paths that this writer may not lose. Its manager takes work to find, so it is asked for only if need be. */
  protectedPaths(update: Update, manager: () => string, harm: Harm = 'removal'): PathPatterns {
    return this.patterns(this.protecting(update, harm).filter(({ excuses }) => !excuses(update, manager)));
  }

  /** The paths that are protected from this user by name, which answers its case. */
  protectedFromUser(update: Update, harm: Harm): PathPatterns {
    return this.patterns(this.protecting(update, harm).filter(({ namesUsers }) => namesUsers));
  }

  /** A CRD takes any object of its kind along. An entry answers a case only if it is `for this user`, by name. */
  protectsFromDeletion(update: Update, extent?: 'any object' | 'for this user'): boolean {
    const entries = extent === 'any object' ? this.ofWriterAndKind(update).protect : this.fitting('protect', update);
    return entries.some(
      ({ against, excuses, namesUsers }) =>
        against.includes('deletion') && !excuses(update, () => '') && (namesUsers || extent !== 'for this user'),
    );
  }

  /** The keys by which a `protect` entry picks items of this list, which may be atomic. */
  keysOf(update: Update, list: Path): KeyNames | undefined {
    const patterns = this.patterns(this.fitting('protect', update));
    return patterns.along(list).keysAhead;
  }

  pathsTo(list: Secrecy, update: Update): PathPatterns {
    return this.patterns(this.fitting(list, update), list);
  }

  /** What this writer may do. A `protect` entry of paths that excepts it counts as an `allow` entry. */
  allows(rule: RuleId, update: Update, manager: () => string): Allows {
    const allowed = this.fitting('allow', update)
      .filter((entry) => entry.rules.includes(rule) && (entry.manager?.(manager()) ?? true))
      .map(({ paths }) => paths);
    const harm = isRemovalRule(rule) ? 'removal' : rule;
    if (harm === 'removal' || harm === 'overwrite')
      allowed.push(this.patterns(this.protecting(update, harm).filter(({ excuses }) => excuses(update, manager))));
    return (places) =>
      allowed.some(
        (paths) => !paths || (places.length > 0 && places.every(({ path, value }) => paths.covers(path, value))),
      );
  }

  sameManager(a: string, b: string): boolean {
    return a === b || this.aliases.some((alias) => alias(a) && alias(b));
  }

  private protecting(update: Update, harm: Harm): Entries['protect'] {
    return this.fitting('protect', update).filter(({ against }) => against.includes(harm));
  }

  private fitting<List extends keyof Entries>(list: List, update: Update): Entries[List][number][] {
    const entries: readonly Entries[List][number][] = this.ofWriterAndKind(update)[list];
    return entries.filter((entry) => entry.fitsObject(update));
  }

  private ofWriterAndKind(update: Update): Entries {
    const { group, kind, user } = update;
    if (this.latest?.user === user && this.latest.kind === kind && this.latest.group === group)
      return this.latest.entries;
    const key = `${group} ${kind} ${user}`;
    const entries = cached(this.narrowed, key, () => narrowedTo(update, this.entries));
    this.latest = { group, kind, user, entries };
    return entries;
  }

  private patterns(entries: readonly PathsEntry[], list: Secrecy | 'protect' = 'protect'): PathPatterns {
    if (entries.length === 0) return NO_PATTERNS;
    const key = `${list} ${entries.map(({ at }) => at)}`;
    const paths = (): string[] => entries.flatMap((entry) => entry.paths);
    return cached(this.compiled, key, () => PathPatterns.of(paths(), list !== 'protect'));
  }
}
