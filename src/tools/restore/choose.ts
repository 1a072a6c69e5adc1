import { findingPaths, pathsNotAllowed } from '../../engine/cases/recorded.js';
import { equal } from '../../engine/fields/json.js';
import { stringifyExact } from '../../engine/fields/json-text.js';
import { formatPath, lineage, type Path, pathKey } from '../../engine/fields/path.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { hasLanded, lostValuesIn, objectLabel, updateOf } from '../../engine/findings/finding.js';
import type { Audience } from '../../engine/policy/masking.js';
import { Masking } from '../../engine/policy/masking.js';
import type { Policy } from '../../engine/policy/policy.js';
import { groupBy } from '../../engine/text/collections.js';
import { listed } from '../../engine/text/phrases.js';
import { compareVersions } from '../../engine/write/update.js';
import { restorableOf, type Value } from './restorable.js';
import { isPartOf } from './restore-plan.js';

/** What to put back of one finding. */
export interface Task {
  readonly finding: StoredFinding;
  readonly values: readonly Value[];
  /** What may be shown of them. */
  readonly masking: Masking;
  /** What will stay lost, and why, as phrases. */
  readonly lacks: readonly string[];
  /** What else a person should know, as phrases. */
  readonly notes: readonly string[];
}

export interface Choice {
  readonly chosen: ReadonlySet<StoredFinding>;
  /** A person named the finding by its id, so neither the policy nor later writes hold it back. */
  readonly isNamed: boolean;
  /** With none, all. */
  readonly paths: readonly string[];
  readonly policy: Policy;
  readonly audience: Audience;
}

export interface Work {
  /** For each object, its tasks in order. */
  readonly objects: Task[][];
  /** How many losses are left out, since the policy allows them. */
  readonly allowed: number;
}

/** One path of one finding. */
interface Loss {
  readonly finding: StoredFinding;
  readonly value: Value | undefined;
  readonly isChosen: boolean;
  /** The largest other value that was lost from the same place before. */
  earlier?: Loss;
}

const sizeOf = (loss: Loss | undefined): number => (loss?.value ? stringifyExact(loss.value.value).length : 0);

/** Replicas' clocks may differ, and a record's time may be that of a later denial. */
export const newestFirst = (a: StoredFinding, b: StoredFinding): number =>
  compareVersions(b.object.resourceVersion, a.object.resourceVersion) || Date.parse(b.time) - Date.parse(a.time);

/** The losses of one object that came after the one at hand, whoever made them and through whichever API version. */
class LaterLosses {
  private readonly at = new Map<string, Loss>();
  private readonly beneath = new Map<string, Loss>();

  note(path: Path, loss: Loss): void {
    if (!this.at.has(pathKey(path))) this.at.set(pathKey(path), loss);
    for (const key of lineage(path)) if (!this.beneath.has(key)) this.beneath.set(key, loss);
  }

  of(path: Path): Loss | undefined {
    return this.at.get(pathKey(path));
  }

  /** A parent that goes back first is no obstacle: the older value then goes into it. */
  inTheWayOf(path: Path): Loss | undefined {
    const above = lineage(path).map((key) => this.at.get(key));
    return this.beneath.get(pathKey(path)) ?? above.find((loss) => loss && !loss.isChosen);
  }
}

function tasksOf(findings: readonly StoredFinding[], choice: Choice, allowed: { count: number }): Task[] {
  const later = new LaterLosses();
  const setLater = new Set<string>();
  const found = findings.toSorted(newestFirst).flatMap((finding) => {
    if (finding.rule === 'written-back') {
      for (const text of finding.paths) setLater.add(text);
      return [];
    }
    const log = new Masking(choice.policy, updateOf(finding), 'log');
    const masking = choice.audience === 'log' ? log : new Masking(choice.policy, updateOf(finding), choice.audience);
    const values = new Map(restorableOf(finding).values.map((value) => [pathKey(value.path), value]));
    const parts = findingPaths({ ...finding, ...lostValuesIn(finding.exact ?? finding) });
    const unallowed = choice.isNamed ? parts : (pathsNotAllowed(choice.policy, finding, parts) ?? []);
    const wanted = new Map<string, Loss>();
    const phrases = new Map<StoredFinding, string[]>();
    const setSince = new Set<string>();
    const losses = parts.map((part) => {
      const { text, path } = part;
      const inLog = formatPath(log.path(path));
      const isPicked =
        choice.chosen.has(finding) &&
        (choice.paths.length === 0 || [text, inLog].some((each) => choice.paths.includes(each)));
      const isWanted = isPicked && unallowed.includes(part);
      if (isPicked && !isWanted) allowed.count++;
      if (setLater.has(inLog) && !choice.isNamed) setSince.add(pathKey(path));
      const loss: Loss = { finding, value: values.get(pathKey(path)), isChosen: isWanted };
      const latest = later.of(path);
      const rival = later.inTheWayOf(path);
      const differs = hasLanded(finding) && !equal(latest?.value?.value, loss.value?.value);
      if (latest && differs && sizeOf(loss) > sizeOf(latest.earlier)) latest.earlier = loss;
      if (isWanted && rival && !latest?.isChosen)
        phrases.set(rival.finding, [...(phrases.get(rival.finding) ?? []), formatPath(masking.path(path))]);
      if (isWanted && (!rival || choice.isNamed)) wanted.set(text, loss);
      return { path, loss, latest };
    });
    if (hasLanded(finding)) for (const { path, loss } of losses) later.note(path, loss);
    return wanted.size + phrases.size > 0 ? [{ finding, masking, wanted, phrases, losses, setSince }] : [];
  });

  return found.map(({ finding, masking, wanted, phrases, losses, setSince }) => {
    const shown = (path: Path): Path => masking.path(path);
    const { values, lacks } = restorableOf(finding, shown, ({ text }) => wanted.has(text));
    const stubs = new Map(losses.map(({ path, latest }) => [pathKey(path), latest?.value?.value]));
    // What came back of a later, smaller loss may be completed, since that changes no leaf.
    const completing = (value: Value): Value => {
      const stub = stubs.get(pathKey(value.path));
      return stub !== undefined && isPartOf(stub, value.value)
        ? { ...value, mayReplace: [...value.mayReplace, stub] }
        : value;
    };
    const overtaken = [...phrases].map(
      ([{ user, id }, labels]) => `${user} has since lost a newer value at ${listed(labels, 300)}, in finding ${id}`,
    );
    const earlier = groupBy(
      [...wanted.values()].flatMap((loss) => loss.earlier ?? []),
      (loss) => loss.finding.id,
    );
    const others = [...earlier].map(
      ([id, own]) =>
        `an earlier loss held another value of ${listed(
          own.flatMap(({ value }) => (value ? formatPath(shown(value.path)) : [])),
          300,
        )}, which --id ${id} restores`,
    );
    return {
      finding,
      masking,
      values: values.map((value) => ({ ...completing(value), wasSetSince: setSince.has(pathKey(value.path)) })),
      lacks: [lacks, ...(choice.isNamed ? [] : overtaken)].filter(Boolean),
      notes: [...(choice.isNamed ? overtaken : []), ...others],
    };
  });
}

/** Newest loss first. `findings` are all of each object's losses, so that none hides a newer one. */
export function changedObjects(findings: readonly StoredFinding[], choice: Choice): Work {
  const changes = findings.filter(({ rule }) => rule !== 'deletion');
  const allowed = { count: 0 };
  const objects = [...groupBy(changes, ({ object }) => object.uid || objectLabel(object)).values()]
    .filter((own) => own.some((finding) => choice.chosen.has(finding)))
    .map((own) => tasksOf(own, choice, allowed))
    .filter((tasks) => tasks.length > 0);
  return { objects, allowed: allowed.count };
}
