import { equal } from '../../engine/fields/json.js';
import { stringifyExact } from '../../engine/fields/json-text.js';
import { lineage, type Path, pathKey } from '../../engine/fields/path.js';
import { parsePathList } from '../../engine/fields/path-parser.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { hasLanded, objectLabel } from '../../engine/findings/finding.js';
import { groupBy } from '../../engine/text/collections.js';
import { listed } from '../../engine/text/phrases.js';
import { compareVersions } from '../../engine/write/update.js';
import { labelOf, pathsOf, restorableOf, type Value } from './restorable.js';
import { isPartOf } from './restore-plan.js';

/** What to put back of one finding. */
export interface Task {
  readonly finding: StoredFinding;
  readonly values: readonly Value[];
  /** What will stay lost, and why, as phrases. */
  readonly lacks: readonly string[];
  /** What else a person should know, as phrases. */
  readonly notes: readonly string[];
}

export interface Choice {
  isChosen(finding: StoredFinding): boolean;
  /** A person named the finding by its id, so later losses do not hold it back. */
  readonly isNamed: boolean;
  /** With none, all. */
  readonly paths: readonly string[];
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

/** Why a finding is left out of a restore of many. To name one by its id overrules this. */
export function reasonToSkip(finding: StoredFinding): 'stopped' | 'healthy' | undefined {
  if (!hasLanded(finding)) return 'stopped';
  // A restore marks the values, so to restore a healthy hand-off would have it blocked from then on.
  return finding.severity === 'info' ? 'healthy' : undefined;
}

/** Replicas' clocks may differ, and a record's time may be that of a later denial. */
const newestFirst = (a: StoredFinding, b: StoredFinding): number =>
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

function tasksOf(findings: readonly StoredFinding[], choice: Choice): Task[] {
  const later = new LaterLosses();
  const found = findings.toSorted(newestFirst).flatMap((finding) => {
    const isChosen = choice.isChosen(finding);
    const values = new Map(restorableOf(finding).values.map((value) => [pathKey(value.path), value]));
    const [wanted, phrases] = [new Map<string, Loss>(), new Map<StoredFinding, string[]>()];
    const losses = (finding.exact ?? finding).paths.map((text) => {
      const [[path = []], label] = [parsePathList(text), labelOf(finding, text)];
      const isWanted =
        isChosen && (choice.paths.length === 0 || [text, label].some((each) => choice.paths.includes(each)));
      const loss: Loss = { finding, value: values.get(pathKey(path)), isChosen: isWanted };
      const [latest, rival] = [later.of(path), later.inTheWayOf(path)];
      const differs = hasLanded(finding) && !equal(latest?.value?.value, loss.value?.value);
      if (latest && differs && sizeOf(loss) > sizeOf(latest.earlier)) latest.earlier = loss;
      if (isWanted && rival && !latest?.isChosen)
        phrases.set(rival.finding, [...(phrases.get(rival.finding) ?? []), label]);
      if (isWanted && (!rival || choice.isNamed)) wanted.set(text, loss);
      return { path, loss, latest };
    });
    if (hasLanded(finding)) for (const { path, loss } of losses) later.note(path, loss);
    return wanted.size + phrases.size > 0 ? [{ finding, wanted, phrases, losses }] : [];
  });

  return found.map(({ finding, wanted, phrases, losses }) => {
    const { values, lacks } = restorableOf(finding, (text) => wanted.has(text));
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
        `an earlier loss held another value of ${pathsOf(own.flatMap(({ value }) => value ?? []))}, which --id ${id} restores`,
    );
    return {
      finding,
      values: values.map(completing),
      lacks: [lacks, ...(choice.isNamed ? [] : overtaken)].filter(Boolean),
      notes: [...(choice.isNamed ? overtaken : []), ...others],
    };
  });
}

/** The work for each object, newest loss first. `findings` are all its losses, so that none hides a newer one. */
export function tasksByObject(findings: readonly StoredFinding[], choice: Choice): Task[][] {
  const objects = groupBy(findings, ({ object }) => object.uid || objectLabel(object));
  return [...objects.values()]
    .filter((own) => own.some(choice.isChosen))
    .map((own) => tasksOf(own, choice))
    .filter((tasks) => tasks.length > 0);
}
