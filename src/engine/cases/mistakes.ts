import type { StoredFinding } from '../findings/finding.js';
import { isLossRule } from '../policy/vocabulary.js';

/** What an author is likely to find in the code, in controller-runtime's terms. */
export interface Mistake {
  readonly what: string;
  readonly fix: string;
}

const MISTAKES = {
  'old-types': {
    what: 'Update with old types, or a struct assigned whole. Update sends the whole object, so each field that the Go types lack or the code leaves unset is removed.',
    fix: 'Copy the object, change only your fields, and send client.Patch(ctx, obj, client.MergeFrom(copy)). Upgrade the API module too.',
  },
  'assigned-whole': {
    what: "A map or list assigned whole, as in obj.Labels = wanted. It drops every entry that is not the controller's own.",
    fix: 'Put your entries into the map or list that you read, as maps.Copy(obj.Labels, wanted) does, or use server-side apply.',
  },
  'lost-hold': {
    what: 'Finalizers or ownerReferences assigned whole, or sent in a merge patch from an old copy, which replaces the list.',
    fix: 'Use controllerutil.AddFinalizer and SetControllerReference on the object that you read, and patch with client.MergeFromWithOptimisticLock.',
  },
  conditions: {
    what: "A conditions list built anew, or sent in a merge patch from an old copy. It replaces other controllers' conditions.",
    fix: 'Call meta.SetStatusCondition on the list that you read, and patch with client.MergeFromWithOptimisticLock.',
  },
  'status-anew': {
    what: 'A status built from nothing, or Status().Update with old types. It drops each field that this code does not set.',
    fix: 'Change the status that you read, and send Status().Patch(ctx, obj, client.MergeFrom(copy)).',
  },
  'status-discarded': {
    what: 'Status set before an Update. The API server ignores it there, and its answer overwrites it in memory.',
    fix: 'Call Update first, then set status, then call Status().Update.',
  },
  'same-copy': {
    what: 'A stale object sent as a patch, as with client.Merge, or retried without a new Get. Its old resourceVersion gets a 409 each time.',
    fix: 'Patch with client.MergeFrom(copy), which sends only the difference, and Get again inside retry.RetryOnConflict.',
  },
  conflicts: {
    what: 'Several writes in one reconcile from one copy, or a copy from a cache that lags.',
    fix: 'Gather the changes into one patch at the end of the reconcile, and Get again before a retry.',
  },
} satisfies Record<string, Mistake>;

const BY_RULE = new Map<string, Partial<Mistake>>([
  ['status-discarded', MISTAKES['status-discarded']],
  ['status-rollback', { what: 'Status computed from an old copy, and patched with no resourceVersion to stop it.' }],
  ['stale-write', MISTAKES.conflicts],
  ['conflict-burst', MISTAKES.conflicts],
  ['write-loop', { what: 'A write on every pass of Reconcile. Each one wakes the controller again.' }],
  [
    'timestamp-only',
    { what: 'An apply of a struct whose empty maps or lists are serialised, or of one that has not changed.' },
  ],
  ['field-fight', { what: 'Two writers that each reconcile this field to a value of their own.' }],
]);

function behindLoss({ rule, bug, paths: [path = ''] }: StoredFinding): Mistake {
  if (/^metadata\.(finalizers|ownerReferences)/.test(path)) return MISTAKES['lost-hold'];
  if (rule === 'status-drop') return MISTAKES[/conditions(\[[^\]]*\])*$/i.test(path) ? 'conditions' : 'status-anew'];
  const isMember =
    rule === 'metadata-clobber' ||
    (bug ? bug === 'assigned-whole' : /\]$|^\w*[dD]ata\b|\.(labels|annotations)\b/.test(path));
  return MISTAKES[isMember ? 'assigned-whole' : 'old-types'];
}

/** Where nothing more is known of a rule, the finding's own hint is the fix. */
export function mistakeBehind(finding: StoredFinding): Mistake {
  const { rule, reason, hint, bug } = finding;
  if (isLossRule(rule) && reason !== 'unserved') return behindLoss(finding);
  if (reason === 'unserved')
    return {
      what: 'A write through an old API version, which lacks the field.',
      fix: 'Move the controller to the newest API version.',
    };
  return {
    what: '',
    fix: hint,
    ...(reason === 'same-copy' || bug === 'same-copy' ? MISTAKES['same-copy'] : BY_RULE.get(rule)),
  };
}
