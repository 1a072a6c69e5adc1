import { field, listField } from '../../engine/fields/json.js';
import { splitApiVersion } from '../../engine/shape/api-version.js';
import { groupBy, unique } from '../../engine/text/collections.js';
import { counted, listed } from '../../engine/text/phrases.js';
import type { ClusterView } from '../../io/kube/cluster-view.js';
import type { Resource } from '../../io/kube/discovery.js';
import { findMarks } from '../restore/marked-objects.js';
import { DEFINITIONS } from './coverage.js';
import { failed, type Outcome, ok, prevented } from './outcome.js';

/** Once a CRD drops the version that a mark names, every apply of that object fails. Built-in kinds shed such entries. */
export async function marks(view: ClusterView, resources: readonly Resource[]): Promise<Outcome> {
  const custom = new Set<unknown>();
  for await (const { name } of view.metadata(DEFINITIONS)) custom.add(name);
  const nameOf = ({ plural, group }: Resource): string => `${plural}.${group}`;
  const { objects, failures } = await findMarks(
    view,
    resources.filter((each) => custom.has(nameOf(each))),
    {},
  );
  const [problems, kinds] = [[] as string[], [] as string[]];
  for (const [resource, marked] of groupBy(objects, (object) => object.resource)) {
    const versions = listField((await view.read(`${DEFINITIONS}/${nameOf(resource)}`))?.spec, 'versions');
    for (const [name, { length }] of groupBy(marked, ({ apiVersion }) => splitApiVersion(apiVersion).version)) {
      const version = versions.find((each) => field(each, 'name') === name);
      const isServed = field(version, 'served') === true;
      if (isServed && field(version, 'deprecated') !== true) continue;
      problems.push(
        `${length} of ${nameOf(resource)} in ${name}, which is ${isServed ? 'deprecated' : 'no longer served'}`,
      );
      kinds.push(resource.kind);
    }
  }
  if (problems.length > 0) {
    const why = 'Once its CRD drops that version, every apply of such an object fails. Lift the marks before that:';
    return failed(
      listed(problems, 2000),
      why,
      ...unique(kinds).map((kind) => `patchguard marks --kind ${kind} --lift`),
    );
  }
  if (failures[0]) return prevented(failures[0].error);
  return ok(
    objects.length > 0
      ? `on ${counted(objects.length, 'custom object')}, all in current API versions`
      : 'none on custom objects',
  );
}
