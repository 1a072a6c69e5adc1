import type { StoredFinding } from '../findings/finding.js';
import { isRemovalRule } from '../policy/vocabulary.js';
import { unique } from '../text/collections.js';
import { clientOf, type Deed, type Remedy } from './clients.js';

/** A webhook cannot tell an update from a patch, so no cause names either. With no fix, the finding's hint is it. */
interface Mistake {
  readonly cause: string;
  readonly fix?: string;
  readonly remedy?: Remedy;
}

const CONFLICTS: Mistake = {
  cause: 'The writer sends a copy that is out of date: it wrote the object since, or its cache lags.',
  remedy: 'retry',
};

/** By rule, or by what tells one finding of a rule from another. */
const MISTAKES: Readonly<Record<string, Mistake>> = {
  'old-types': {
    cause: 'The writer sends back the whole object, or a whole part of it, without the fields that it does not know.',
    fix: 'Send a patch that holds only the fields that you change.',
    remedy: 'patch',
  },
  'built-anew': {
    cause: 'The writer replaces the spec, or a whole part of it, with one that it built anew: its own fields go too.',
    fix: 'Set your fields one by one on the object that you read, and leave the rest as it is.',
    remedy: 'fields',
  },
  'assigned-whole': {
    cause: 'The writer replaces a whole map or list with its own entries.',
    fix: 'Add your entries to the map or list that you read, or use server-side apply.',
    remedy: 'entries',
  },
  'lost-hold': {
    cause: 'The writer sends a list of finalizers or ownerReferences that it built anew, or read too long ago.',
    fix: 'Change only your own entry in the list that you just read, and send its resourceVersion.',
    remedy: 'hold',
  },
  conditions: {
    cause: 'The writer sends a list of conditions that it built anew, or read too long ago.',
    fix: 'Change only your own condition in the list that you just read, and send its resourceVersion.',
    remedy: 'condition',
  },
  'status-drop': {
    cause: 'The writer sends a whole status, without the fields that it does not set or know.',
    fix: 'Send a patch to /status that holds only the fields that you change.',
    remedy: 'status',
  },
  unserved: {
    cause: 'The writer uses an old API version, which lacks the field.',
    fix: 'Move it to the newest API version.',
  },
  overwrite: {
    cause: 'The writer sets a field that another had set, perhaps from a default or an old copy.',
    fix: 'Leave the field out of what you send, or agree on one owner for it.',
    remedy: 'patch',
  },
  deletion: {
    cause: 'The writer deletes the object, perhaps in a clean-up that selects too much.',
    fix: 'Delete only what you created: check its ownerReferences or labels first.',
  },
  definition: {
    cause: 'The writer deletes a CRD, as an uninstall may, and every object of that kind goes with it.',
    fix: 'Keep CRDs out of what is uninstalled or pruned. Only a backup brings those objects back.',
  },
  'after-denial': {
    cause: 'The writer deletes the object when its update fails.',
    fix: 'Report the error and try again later, in place of deleting.',
  },
  recreate: {
    cause: 'The writer deletes the object and creates it from its own template, which lacks what others had added.',
    fix: 'Change the object in place. Where a field is immutable, copy what you did not set into the new object.',
    remedy: 'in-place',
  },
  'status-discarded': {
    cause: 'The writer sends status with the rest of the object, where the API server ignores it.',
    remedy: 'status',
  },
  'status-rollback': { cause: 'The writer works status out from an old copy of the object.' },
  'same-copy': { cause: 'The writer sends the same old copy again, and gets a 409 each time.', remedy: 'retry' },
  'stale-write': CONFLICTS,
  'conflict-burst': CONFLICTS,
  'write-loop': { cause: 'The writer writes on every pass, and each write may wake it again.' },
  'timestamp-only': { cause: 'The writer applies empty values, or an object that has not changed.' },
  'field-fight': { cause: 'Two writers each set this field to a value of their own.' },
  'written-back': { cause: 'The writer removes a value that another still wants, and that one sets it again.' },
};

function nameOf({ rule, reason, bug, dropsOwn }: StoredFinding, path: string): string {
  if (['unserved', 'definition', 'after-denial', 'same-copy'].includes(reason)) return reason;
  if (!isRemovalRule(rule)) return bug === 'same-copy' ? bug : rule;
  if (/^metadata\.(finalizers|ownerReferences)/.test(path)) return 'lost-hold';
  if (rule === 'status-drop') return /conditions(\[[^\]]*\])*$/i.test(path) ? 'conditions' : rule;
  const isEntry = bug ? bug === 'assigned-whole' : /\]$|^\w*[dD]ata\b|\.(labels|annotations)\b/.test(path);
  if (isEntry || rule === 'metadata-clobber') return 'assigned-whole';
  return dropsOwn ? 'built-anew' : 'old-types';
}

function deedOf({ rule, reason }: StoredFinding): Deed | undefined {
  if (isRemovalRule(rule)) return reason === 'unserved' ? undefined : 'removal';
  if (rule === 'deletion') return reason === 'definition' || reason === 'after-denial' ? undefined : rule;
  return rule === 'overwrite' || rule === 'recreate' ? rule : undefined;
}

/** The likely cause of each loss, and the fix in the writer's own terms. A rule of a later version has no cause. */
export function mistakeBehind(finding: StoredFinding): { cause: string; fix: string } {
  const client = clientOf(finding);
  const deed = deedOf(finding);
  const advice = deed && client?.advice?.[deed];
  if (advice) return { cause: advice[0], fix: advice[1] };
  const mistakes = (finding.paths.length > 0 ? finding.paths : ['']).map((path) => {
    const name = nameOf(finding, path);
    const { cause = '', fix = finding.hint, remedy } = (Object.hasOwn(MISTAKES, name) && MISTAKES[name]) || {};
    const call = remedy && client?.calls?.[remedy];
    const example = path.includes('.annotations')
      ? call?.replaceAll('Labels', 'Annotations').replaceAll('labels', 'annotations')
      : call;
    return { cause, fix: [fix, ...(example ? [`In ${client?.name}, ${example}.`] : [])] };
  });
  return {
    cause: unique(mistakes.map(({ cause }) => cause)).join(' '),
    fix: unique(mistakes.flatMap(({ fix }) => fix)).join(' '),
  };
}
