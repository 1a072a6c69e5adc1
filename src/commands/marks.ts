import { inLanes } from '../engine/text/collections.js';
import { InputError } from '../engine/text/input-error.js';
import { counted, listed, printable } from '../engine/text/phrases.js';
import { applyDecisions } from '../io/decisions/decision-api.js';
import { explainApiError } from '../io/kube/api-error.js';
import { ClusterView } from '../io/kube/cluster-view.js';
import { loadKubeConfig } from '../io/kube/kubeconfig.js';
import type { MarkedObject } from '../tools/marks/mark.js';
import { decisionsFor } from '../tools/marks/mark.js';
import type { MarkFilters } from '../tools/marks/marked-objects.js';
import { findMarks, liftMarks } from '../tools/marks/marked-objects.js';
import { AT_ONCE } from '../tools/restore/fleet-restore.js';
import { Progress } from '../tools/views/progress.js';
import { columns, print } from '../tools/views/terminal.js';
import type { ClusterFlags } from './flags.js';

interface MarksFlags extends ClusterFlags, MarkFilters {
  readonly policies: string;
  readonly apply?: boolean;
  readonly lift?: boolean;
}

const labelOf = ({ resource, namespace, name }: MarkedObject): string =>
  [resource.kind, namespace, name].filter(Boolean).join('/');

function rowsOf(object: MarkedObject): string[][] {
  const rest = object.marks.map((mark) => [mark.user, listed(mark.paths)]);
  return (rest.length > 0 ? rest : [['(unreadable)', '']]).map((cells) => [
    labelOf(object),
    object.apiVersion,
    ...cells,
  ]);
}

/** Returns the exit code: 1 where a mark could not be lifted, else 2 where a kind could not be listed. */
export async function marks(flags: MarksFlags): Promise<number> {
  const config = loadKubeConfig(flags);
  const view = new ClusterView(config);
  const progress = new Progress([]);
  const resources = await view.resources().catch((error: unknown) => {
    throw new InputError(`cannot reach the cluster: ${explainApiError(error)}`);
  });
  const { objects, failures } = await findMarks(view, resources, flags);
  for (const { resource, error } of failures)
    progress.problem(printable(`cannot list ${resource.kind}: ${explainApiError(error)}`));
  if (objects.length > 0)
    await print(columns([['OBJECT', 'VERSION', 'USER', 'PATHS'], ...objects.flatMap(rowsOf)]).join('\n'));

  if (flags.apply && objects.length > 0) {
    const decisions = decisionsFor(objects, flags.policies);
    await applyDecisions(config, flags.policies, decisions);
    progress.note(
      `Stored them in ${counted(decisions.length, 'decision')}, which keep each user from removing those paths.`,
    );
  }

  let done = 0;
  let stuck = 0;
  await inLanes(AT_ONCE, flags.lift ? objects : [], async (object) => {
    await liftMarks(config, object, flags.user).catch((error: unknown) => {
      stuck++;
      progress.note(printable(`cannot lift the marks of ${labelOf(object)}: ${explainApiError(error)}`));
    });
    progress.step(++done, objects.length);
  });
  if (objects.length === 0)
    progress.note(`No marks match${failures.length > 0 ? ' in the kinds that could be listed' : ''}.`);
  else if (flags.lift)
    progress.note(`Lifted the marks of ${counted(done - stuck, 'object')}${stuck > 0 ? `, and not of ${stuck}` : ''}.`);
  if (stuck > 0) return 1;
  return failures.length > 0 ? 2 : 0;
}
