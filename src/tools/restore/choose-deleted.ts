import { pathsNotAllowed } from '../../engine/cases/recorded.js';
import { textField } from '../../engine/fields/json.js';
import { formatPath } from '../../engine/fields/path.js';
import { hasLanded, type ObjectReference, type StoredFinding, updateOf } from '../../engine/findings/finding.js';
import { Masking } from '../../engine/policy/masking.js';
import { splitApiVersion } from '../../engine/shape/api-version.js';
import { groupBy } from '../../engine/text/collections.js';
import { type Choice, newestFirst, type Task, type Work } from './choose.js';
import { restorableOf } from './restorable.js';

export type Named = Pick<ObjectReference, 'apiVersion' | 'kind' | 'namespace' | 'name'>;

/** The same for an object and its successors, through any API version. */
export const nameKey = ({ apiVersion, kind, namespace, name }: Named): string =>
  JSON.stringify([splitApiVersion(apiVersion).group, kind, namespace, name]);

/** Each owner that a deleted object names, as if that were in its namespace. */
export function ownersOf({ finding, values }: Task): (Named & { readonly uid: string })[] {
  const references = values.find(({ path }) => formatPath(path) === 'metadata.ownerReferences')?.value;
  return (Array.isArray(references) ? references : []).map((reference) => ({
    apiVersion: textField(reference, 'apiVersion'),
    kind: textField(reference, 'kind'),
    namespace: finding.object.namespace,
    name: textField(reference, 'name'),
    uid: textField(reference, 'uid'),
  }));
}

/** A reference does not say whether its owner has a namespace. */
export const isAmong = (keys: ReadonlySet<string>, owner: Named): boolean =>
  keys.has(nameKey(owner)) || keys.has(nameKey({ ...owner, namespace: '' }));

const HOLDERS = ['Namespace', 'CustomResourceDefinition'];

/** Each group needs only those before it: namespaces and CRDs, then owners, and then what they own. */
export function ownersFirst(tasks: readonly Task[]): Task[][] {
  const waves = [tasks.filter(({ finding }) => HOLDERS.includes(finding.object.kind))];
  let waiting = tasks.filter(({ finding }) => !HOLDERS.includes(finding.object.kind));
  while (waiting.length > 0) {
    const missing = new Set(waiting.map(({ finding }) => nameKey(finding.object)));
    const waits = (task: Task): boolean => ownersOf(task).some((owner) => isAmong(missing, owner));
    const ready = waiting.filter((task) => !waits(task));
    // Objects that own each other go last, and are refused.
    waves.push(ready.length > 0 ? ready : waiting);
    waiting = ready.length > 0 ? waiting.filter(waits) : [];
  }
  return waves;
}

function taskOf(finding: StoredFinding, latest: StoredFinding, choice: Choice): Task {
  const masking = new Masking(choice.policy, updateOf(finding), choice.audience);
  const { values, lacks } = restorableOf(finding, (path) => masking.path(path));
  const overtaken = latest === finding ? [] : [`${latest.user} has since deleted a newer one, in finding ${latest.id}`];
  return {
    finding,
    masking,
    // The API server adds defaults.
    values: values.map((value) => ({ ...value, isPartial: true })),
    lacks: [...(lacks ? [`it is not created in part, and ${lacks}`] : []), ...(choice.isNamed ? [] : overtaken)],
    notes: choice.isNamed ? overtaken : [],
  };
}

/** For each name, the latest of the chosen deletions. `findings` are all that are known, so that none hides a newer one. */
export function deletedObjects(findings: readonly StoredFinding[], choice: Choice): Work {
  const deletions = findings.filter(({ rule }) => rule === 'deletion');
  const isMeant = (finding: StoredFinding): boolean =>
    !choice.isNamed && (finding.reason === 'declared' || !pathsNotAllowed(choice.policy, finding, []));
  const objects: Task[][] = [];
  let allowed = 0;
  for (const own of groupBy(deletions, ({ object }) => nameKey(object)).values()) {
    const history = own.filter((each) => hasLanded(each) || choice.chosen.has(each)).sort(newestFirst);
    const finding = history.find((each) => choice.chosen.has(each));
    if (finding && isMeant(finding)) allowed++;
    else if (finding) objects.push([taskOf(finding, history[0] ?? finding, choice)]);
  }
  return { objects, allowed };
}
