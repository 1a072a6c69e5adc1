import { jsonText } from '../fields/json-text.js';
import { formatPath, isItem, lineage, type Path, pathKey, type Step } from '../fields/path.js';
import { parsePathList } from '../fields/path-parser.js';
import type { ObjectReference } from '../findings/finding.js';
import type { StoredFinding } from '../input/findings-file.js';
import { escapeGlob } from '../policy/patterns.js';
import { isLossRule } from '../policy/vocabulary.js';
import { splitApiVersion } from '../shape/api-version.js';
import { groupBy, unique } from '../text/collections.js';
import { counted, listed, printable } from '../text/phrases.js';
import { NameSet } from './name-set.js';
import type { WriteBack } from './write-backs.js';

/** One user's losses of one path of one kind. */
interface Habit {
  readonly user: string;
  readonly group: string;
  readonly kind: string;
  readonly path: Path;
  readonly namespaces: NameSet;
  readonly names: NameSet;
  readonly reasons: Set<string>;
  readonly writeBacks: WriteBack[];
  readonly id: string;
  errors: number;
  incomplete: boolean;
}

const MAX_NAMESPACES = 500;
const MAX_NAMES = 10;
const MAX_HABITS = 20_000;
const ENTRIES_A_KIND = 5;
const MAX_BYTES = 1_000_000; // a policy file may have 1 MiB

function literalStep(step: Step): Step {
  return isItem(step) ? { names: step.names, values: step.values.map(escapeGlob) } : escapeGlob(step);
}

function grouped(habits: readonly Habit[], keyOf: (habit: Habit) => unknown): Habit[][] {
  return [...groupBy(habits, (habit) => JSON.stringify(keyOf(habit))).values()];
}

/** Paths share an entry where they went from the same objects, or where that would take too many entries. */
function entriesOf(habits: readonly Habit[], keyOf: (habit: Habit) => unknown): Habit[][] {
  return grouped(habits, (habit) => [habit.group, habit.kind, keyOf(habit)]).flatMap((all) => {
    const apart = grouped(all, ({ namespaces, names }) => [namespaces.patterns(), names.patterns()]);
    return apart.length > ENTRIES_A_KIND ? [all] : apart;
  });
}

const literals = (texts: readonly string[]): string[] | undefined =>
  texts.length > 0 ? unique(texts).sort().map(escapeGlob) : undefined;
const errorsOf = (habits: readonly Habit[]): number => habits.reduce((sum, { errors }) => sum + errors, 0);

function scopeOf(habits: readonly Habit[]): object {
  const [namespaces, names] = [new NameSet(MAX_NAMESPACES), new NameSet(MAX_NAMES)];
  for (const habit of habits) {
    namespaces.absorb(habit.namespaces);
    names.absorb(habit.names);
  }
  return {
    groups: literals(habits.map(({ group }) => group)),
    kinds: literals(habits.map(({ kind }) => kind)),
    namespaces: namespaces.patterns(),
    names: names.patterns(),
    paths: unique(habits.map(({ path }) => formatPath(path.map(literalStep)))).sort(),
  };
}

/** JSON is YAML too, and keeps each list on one line. */
function entryText(entry: object): string {
  const lines = Object.entries(entry).flatMap(([key, value]) => (value ? [`${key}: ${jsonText(value)}`] : []));
  return `  - ${lines.join('\n    ')}`;
}

function allowEntry(habits: readonly Habit[]): string {
  const reasons = unique(habits.flatMap((habit) => [...habit.reasons])).join(', ');
  const rest = habits.some(({ incomplete }) => incomplete) ? '; more paths than were recorded stay errors' : '';
  const reason = `to review: ${counted(errorsOf(habits), 'lost value')} (${reasons}), as in finding ${habits[0]?.id}${rest}`;
  return entryText({ users: literals(habits.map(({ user }) => user)), ...scopeOf(habits), reason });
}

/** The owners may remove what is theirs, unless that would excuse someone who loses it: many share a manager's name. */
function exceptionsFor(writeBacks: readonly WriteBack[]): object | undefined {
  const [losers, theirManagers] = [
    new Set(writeBacks.map(({ user }) => user)),
    new Set(writeBacks.map(({ manager }) => manager)),
  ];
  const users = literals(writeBacks.flatMap(({ by }) => (by && !losers.has(by) ? [by] : [])));
  const managers = literals(writeBacks.flatMap(({ owners }) => owners).filter((owner) => !theirManagers.has(owner)));
  return (users ?? managers) && { users, managers };
}

function protectEntries(habits: readonly Habit[]): string[] {
  const exceptions = new Map<Habit | undefined, object | undefined>();
  for (const alike of grouped(habits, ({ group, kind, path }) => [group, kind, pathKey(path)])) {
    const except = exceptionsFor(alike.flatMap(({ writeBacks }) => writeBacks));
    for (const habit of alike) exceptions.set(habit, except);
  }
  return entriesOf(habits, (habit) => exceptions.get(habit)).map((entry) => {
    const writeBacks = entry.flatMap((habit) => habit.writeBacks);
    const users = listed(unique(entry.map(({ user }) => user)));
    const why = `${counted(writeBacks.length, 'value')} that ${users} lost came back, as in finding ${writeBacks[0]?.id}`;
    return `  # ${printable(why)}\n${entryText({ ...scopeOf(entry), except: exceptions.get(entry[0]) })}`;
  });
}

/** Drafts `protect` entries for the losses that came back, and narrow `allow` entries for the other errors. */
export class PolicySuggestions {
  private readonly habits = new Map<string, Habit>();
  private isComplete = true;

  add({ id, rule, severity, wouldDeny, reason, user, object, paths, omittedPaths }: StoredFinding): void {
    if (!isLossRule(rule) || (severity !== 'error' && !wouldDeny)) return;
    for (const path of paths.flatMap(parsePathList)) {
      const habit = this.habit({ id, user, object }, path, MAX_HABITS);
      if (!habit) continue;
      habit.errors++;
      habit.incomplete ||= Boolean(omittedPaths);
      habit.reasons.add(reason);
    }
  }

  toYaml(writeBacks: readonly WriteBack[]): string {
    for (const each of writeBacks) {
      for (const path of parsePathList(each.path))
        this.habit(each, path, Number.POSITIVE_INFINITY)?.writeBacks.push(each);
    }
    const habits = [...this.habits.values()];
    const unwanted = habits.filter((habit) => habit.writeBacks.length > 0);
    // An `allow` entry outranks `protect`, so none may name such a path, its parent or a part of it.
    const places = ({ user, group, kind, path }: Habit) =>
      lineage(path).map((key) => JSON.stringify([user, group, kind, key]));
    const [above, exact] = [new Set(unwanted.flatMap(places)), new Set(unwanted.map((habit) => places(habit).at(-1)))];
    const others = habits.filter(
      (habit) => !above.has(places(habit).at(-1) ?? '') && !places(habit).some((place) => exact.has(place)),
    );
    const allow = entriesOf(others, ({ user }) => user).sort((a, b) => errorsOf(b) - errorsOf(a));

    let room = MAX_BYTES;
    const section = (key: string, comment: string, entries: readonly string[]): string[] => {
      const fitting = entries.filter((entry) => {
        room -= Buffer.byteLength(entry) + 1;
        return room >= 0;
      });
      return [`# ${comment}`, fitting.length > 0 ? `${key}:` : `${key}: []`, ...fitting];
    };
    const lines = [
      ...(unwanted.length > 0
        ? section(
            'protect',
            'These losses were surely unwanted. Each entry makes them errors.',
            protectEntries(unwanted),
          )
        : []),
      ...section(
        'allow',
        'Each entry lets these losses through in silence. Keep those that are meant, and fix the other controllers.',
        allow.map(allowEntry),
      ),
    ];
    if (room < 0 || !this.isComplete)
      lines.unshift('# Incomplete: one policy cannot hold it all. Narrow the findings with filters.');
    return lines.join('\n');
  }

  private habit(
    { id, user, object }: { id: string; user: string; object: ObjectReference },
    path: Path,
    bound: number,
  ): Habit | undefined {
    const [{ group }, { kind }] = [splitApiVersion(object.apiVersion), object];
    const key = JSON.stringify([user, group, kind, pathKey(path)]);
    if (!this.habits.has(key) && this.habits.size >= bound) {
      this.isComplete = false;
      return undefined;
    }
    const habit = this.habits.get(key) ?? {
      ...{ id, user, group, kind, path, errors: 0, incomplete: false },
      namespaces: new NameSet(MAX_NAMESPACES),
      names: new NameSet(MAX_NAMES),
      reasons: new Set<string>(),
      writeBacks: [],
    };
    this.habits.set(key, habit);
    habit.namespaces.add(object.namespace);
    habit.names.add(object.name);
    return habit;
  }
}
