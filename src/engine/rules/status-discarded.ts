import { isZero, textField } from '../fields/json.js';
import type { Rule } from './rule.js';
import type { WriteContext } from './write-context.js';

/** A manifest made with `kubectl get` has a status in it, and nobody who applies it expects that to be stored. */
function sendsManifest({ evidence: { roles }, policy, write: { writer } }: WriteContext): boolean {
  const { declarative, interactive, wholesale } = policy.managers;
  if (roles.appliesClientSide || [declarative, interactive, wholesale].some((is) => is(writer.manager))) return true;
  return writer.applies && roles.writerIsPerson;
}

/** The object was not read from here. Its status came along from elsewhere, or is a default for the lack of one. */
function sendsCopy({ write: { stored, incoming } }: WriteContext): boolean {
  return textField(incoming.metadata, 'creationTimestamp') !== textField(stored.metadata, 'creationTimestamp');
}

/** Where a kind has a status subresource, a write to the main resource silently keeps the stored status. */
export const statusDiscarded: Rule = {
  id: 'status-discarded',
  timing: 'current',
  inspect(context) {
    const paths = context.write.discardedStatus.filter(({ after }) => !isZero(after)).map(({ path }) => path);
    if (paths.length === 0 || sendsCopy(context) || sendsManifest(context)) return [];
    return [
      {
        severity: 'warning',
        reason: 'main-resource-write',
        paths,
        owners: [],
        message: `${context.who} sends ${context.named(paths)} in a write to the main resource, so the API server throws that away.`,
        hint: 'Write status through /status, and set it after the update: the response replaces the object in memory.',
      },
    ];
  },
};
