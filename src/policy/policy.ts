import { LRUCache } from 'lru-cache';
import { equal, type Json } from '../fields/json.js';
import type { KeyNames } from '../fields/keyed-list.js';
import type { Path } from '../fields/path.js';
import { unique } from '../text/collections.js';
import type { Update } from '../write/update.js';
import { builtInPolicy } from './built-in.js';
import { anyGlob, type Matcher, PathPatterns } from './patterns.js';
import { type PolicyData, policySchema } from './schema.js';
import { isLossRule, LOSS_RULES, type Mode, type RuleId, type Setting } from './vocabulary.js';

/** The flags that outrank a policy file. */
export interface PolicyFlags {
  readonly mode?: Mode;
  readonly dryRun?: boolean;
}

/** What to do about one write's findings. */
export interface Behaviour {
  readonly mode: Mode;
  readonly blockAt: 'error' | 'warning';
  readonly rules: Partial<Record<RuleId, Setting>>;
}

/** Whether one `allow` entry covers all of these places. Each loss is asked about alone, and any other finding whole. */
export type Allows = (places: readonly { readonly path: Path; readonly value?: Json }[]) => boolean;

type Selector = Partial<Record<'groups' | 'kinds' | 'namespaces' | 'names' | 'users', string[]>>;
type Secrecy = 'redact' | 'mask' | 'unmask';
type Selects = (update: Update) => boolean;
type Excuses = (update: Update, manager: () => string) => boolean;
type Matchers<Lists> = { readonly [Name in keyof Lists]: Matcher };

const orAll = (globs: readonly string[] | undefined): Matcher => (globs ? anyGlob(globs) : () => true);

function selects(selector: Selector): Selects {
  const [group, kind] = [orAll(selector.groups), orAll(selector.kinds)];
  const [namespace, name, user] = [orAll(selector.namespaces), orAll(selector.names), orAll(selector.users)];
  return (update) =>
    namespace(update.namespace) && kind(update.kind) && group(update.group) && name(update.name) && user(update.user);
}

function excuses({ users = [], managers = [] }: PolicyData['protect'][number]['except'] = {}): Excuses {
  const [user, manager] = [anyGlob(users), anyGlob(managers)];
  return (update, managerOf) => user(update.user) || (managers.length > 0 && manager(managerOf()));
}

function mapLists<Name extends string, Value>(
  lists: Record<Name, string[]>,
  convert: (list: string[], name: Name) => Value,
): Record<Name, Value> {
  const entries = Object.entries<string[]>(lists).map(([name, list]) => [name, convert(list, name as Name)]);
  return Object.fromEntries(entries) as Record<Name, Value>;
}

function withBuiltIn(own: PolicyData): PolicyData {
  const base = policySchema.parse(builtInPolicy);
  return {
    ...own,
    builtIn: false,
    allow: [...base.allow, ...own.allow],
    protect: [...base.protect, ...own.protect],
    redact: [...base.redact, ...own.redact],
    mask: equal(own.mask as Json, base.mask as Json) ? base.mask : [...base.mask, ...own.mask],
    unmask: [...base.unmask, ...own.unmask],
    managers: mapLists(base.managers, (list, name) => unique([...list, ...own.managers[name]])),
    users: mapLists(base.users, (list, name) => unique([...list, ...own.users[name]])),
    markers: mapLists(base.markers, (list, name) => [...list, ...own.markers[name]]),
    fields: mapLists(base.fields, (list, name) => [...list, ...own.fields[name]]),
  };
}

function inForce(own: PolicyData, flags: PolicyFlags): PolicyData & Behaviour {
  const { mode = 'dry-run', blockAt = 'error', rules = {}, ...rest } = own.builtIn ? withBuiltIn(own) : own;
  if (!flags.dryRun) return { mode: flags.mode ?? mode, blockAt, rules, ...rest };
  const overrides = rest.overrides.map(({ mode: _outranked, ...override }) => override);
  return { mode: 'dry-run', blockAt, rules, ...rest, overrides };
}

/** A policy file, the built-in policy and the flags, merged and ready to be matched against writes. */
export class Policy {
  /** Complete in itself: saved as a file, it behaves the same. */
  readonly data: PolicyData & Behaviour;
  /** Whether --dry-run outranks the file. */
  readonly emergencySwitch: boolean;
  readonly managers: Matchers<PolicyData['managers']>;
  readonly users: Matchers<PolicyData['users']>;
  readonly fields: Matchers<PolicyData['fields']>;
  private readonly aliases: readonly Matcher[];
  private readonly overrides: readonly { fits: Selects; behaviour: Partial<Behaviour> }[];
  private readonly allow: readonly {
    fits: Selects;
    manager?: Matcher;
    rules: readonly RuleId[];
    paths?: PathPatterns;
  }[];
  private readonly protect: readonly { fits: Selects; excuses: Excuses; paths: string[] }[];
  private readonly secrecy: Readonly<Record<Secrecy, readonly { fits: Selects; paths: string[] }[]>>;
  private readonly compiled = new LRUCache<string, PathPatterns>({ max: 500 });

  constructor(own: PolicyData = policySchema.parse({}), flags: PolicyFlags = {}) {
    this.data = inForce(own, flags);
    this.emergencySwitch = flags.dryRun ?? false;
    this.managers = mapLists(this.data.managers, (list) => anyGlob(list));
    this.users = mapLists(this.data.users, (list) => anyGlob(list));
    this.fields = mapLists(this.data.fields, (list) => anyGlob(list));
    this.aliases = this.data.managers.aliases.map((glob) => anyGlob([glob]));
    this.overrides = this.data.overrides.map((behaviour) => ({ fits: selects(behaviour), behaviour }));
    this.allow = this.data.allow.map((entry) => ({
      fits: selects(entry),
      manager: entry.managers && anyGlob(entry.managers),
      rules: entry.rules ?? LOSS_RULES,
      paths: entry.paths && PathPatterns.of(entry.paths),
    }));
    this.protect = this.data.protect.map((entry) => ({
      fits: selects(entry),
      excuses: excuses(entry.except),
      paths: entry.paths,
    }));
    const listed = (name: Secrecy) => this.data[name].map((entry) => ({ fits: selects(entry), paths: entry.paths }));
    this.secrecy = { redact: listed('redact'), mask: listed('mask'), unmask: listed('unmask') };
  }

  behaviourFor(update: Update): Behaviour {
    let result: Behaviour = this.data;
    for (const { fits, behaviour } of this.overrides) {
      if (!fits(update)) continue;
      const { mode = result.mode, blockAt = result.blockAt } = behaviour;
      result = { mode, blockAt, rules: { ...result.rules, ...behaviour.rules } };
    }
    return result;
  }

  /** The paths that this writer may not lose. Its manager takes work to find, so it is asked for only if need be. */
  protectedPaths(update: Update, manager: () => string): PathPatterns {
    return this.patterns(this.protect, ({ fits, excuses }) => fits(update) && !excuses(update, manager));
  }

  /** The keys by which a `protect` entry picks items of this list, which may be atomic. */
  keysOf(update: Update, list: Path): KeyNames | undefined {
    const patterns = this.patterns(this.protect, ({ fits }) => fits(update));
    return list.reduce((partway, step) => partway.after(step), patterns).keysAhead;
  }

  pathsTo(list: Secrecy, update: Update): PathPatterns {
    return this.patterns(this.secrecy[list], ({ fits }) => fits(update), list);
  }

  /** What this writer may do. For a loss rule, a `protect` entry that excepts it counts as an `allow` entry. */
  allows(rule: RuleId, update: Update, manager: () => string): Allows {
    const allowed = this.allow
      .filter((entry) => entry.rules.includes(rule) && entry.fits(update) && (entry.manager?.(manager()) ?? true))
      .map(({ paths }) => paths);
    if (isLossRule(rule))
      allowed.push(this.patterns(this.protect, ({ fits, excuses }) => fits(update) && excuses(update, manager)));
    return (places) =>
      allowed.some(
        (paths) => !paths || (places.length > 0 && places.every(({ path, value }) => paths.covers(path, value))),
      );
  }

  sameManager(a: string, b: string): boolean {
    return a === b || this.aliases.some((alias) => alias(a) && alias(b));
  }

  private patterns<Entry extends { paths: string[] }>(
    entries: readonly Entry[],
    counts: (entry: Entry) => boolean,
    list: Secrecy | 'protect' = 'protect',
  ): PathPatterns {
    const ignoreCase = list !== 'protect';
    const chosen = entries.map(counts);
    const key = `${list} ${chosen.map(Number).join('')}`;
    const patterns =
      this.compiled.get(key) ??
      PathPatterns.of(
        entries.flatMap(({ paths }, at) => (chosen[at] ? paths : [])),
        ignoreCase,
      );
    this.compiled.set(key, patterns);
    return patterns;
  }
}
