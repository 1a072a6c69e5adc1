import { counted } from '../../engine/text/phrases.js';
import type { ClusterView } from '../../io/kube/cluster-view.js';
import type { Resource } from '../../io/kube/discovery.js';
import { findMarks } from '../marks/marked-objects.js';
import { failed, type Outcome, ok, prevented } from './outcome.js';

export async function marks(view: ClusterView, resources: readonly Resource[]): Promise<Outcome> {
  const { objects, failures } = await findMarks(view, resources, {});
  if (objects.length > 0)
    return failed(
      `an earlier release left marks on ${counted(objects.length, 'object')}`,
      "They no longer bind anyone, and can break an object's applies after its CRD is rolled back.",
      'To keep them as decisions and take them off: patchguard marks --apply --lift',
    );
  return failures[0] ? prevented(failures[0].error) : ok('no earlier release has left any on an object');
}
