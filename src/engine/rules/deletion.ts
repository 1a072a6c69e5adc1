import { METADATA_CONTENT } from '../fields/diff.js';
import { field, isObject, type Json, type JsonObject, listField, textField, without } from '../fields/json.js';
import type { Path } from '../fields/path.js';
import type { Loss } from '../loss/loss.js';
import { error, info, type LossVerdict, warning } from '../loss/reason.js';
import { Masking } from '../policy/masking.js';
import { ALLOW_DELETION } from '../policy/vocabulary.js';
import { unique } from '../text/collections.js';
import { clip } from '../text/phrases.js';
import { areaOf } from '../write/halves.js';
import type { Rule } from './rule.js';
import type { WriteContext } from './write-context.js';

/** The garbage collector's, for one deletion. */
const PASSING_FINALIZERS: readonly Json[] = ['foregroundDeletion', 'orphan'];

/** What it takes to create the object again. Annotations that copy it, or that announce its end, are left out. */
function bodyOf({ write: { update, stored }, policy }: WriteContext): Loss[] {
  const masking = new Masking(policy, update, 'store');
  const isKept = ([key, value]: [string, Json]): boolean =>
    key !== ALLOW_DELETION &&
    !policy.data.markers.moving.includes(key) &&
    masking.view(['metadata', 'annotations', key], value) === value;
  const section = (key: string): Json | undefined => {
    const value = field(stored.metadata, key);
    if (key === 'annotations' && isObject(value)) return Object.fromEntries(Object.entries(value).filter(isKept));
    return key === 'finalizers'
      ? listField(stored.metadata, key).filter((name) => !PASSING_FINALIZERS.includes(name))
      : value;
  };
  const content = Object.entries(without(update.before, ['apiVersion', 'kind', 'metadata', 'status']));
  const parts: [Path, Json][] = [
    ...content.filter(([, value]) => value !== null).map(([key, value]): [Path, Json] => [[key], value]),
    ...METADATA_CONTENT.map((key): [Path, Json] => [['metadata', key], section(key) ?? {}]).filter(
      ([, value]) => Object.keys(value ?? {}).length > 0,
    ),
  ];
  const parent = { before: update.before, after: {}, changes: [] };
  return parts.map(([path, value]) => ({
    path,
    area: areaOf(path),
    value,
    how: 'removed',
    parent,
    isProtected: false,
  }));
}

/** No webhook sees the objects that go with a CRD. */
function kindDefinedBy({ write: { update } }: WriteContext): { group: string; kind: string } | undefined {
  if (update.group !== 'apiextensions.k8s.io' || update.kind !== 'CustomResourceDefinition') return undefined;
  const { spec } = update.before;
  return { group: textField(spec, 'group'), kind: textField(field(spec, 'names'), 'kind') };
}

function verdictOn(context: WriteContext): LossVerdict {
  const { write, policy, evidence, earlier } = context;
  const defined = kindDefinedBy(context);
  const isOwned = listField(write.stored.metadata, 'ownerReferences').length > 0;
  if (write.stored.annotation(ALLOW_DELETION) === 'true' || evidence.roles.bears('moving'))
    return info('declared', 'An annotation says that this is meant.');
  if (policy.protectsFromDeletion(write.update)) return error('protected', 'The policy protects it.');
  if (defined && policy.protectsFromDeletion({ ...write.update, ...defined }, 'any object'))
    return error(
      'protected',
      `The policy protects objects of the kind ${clip(defined.kind, 80)}, which would go with it.`,
    );
  if (earlier.wasJustDenied)
    return error(
      'after-denial',
      'Its update of the object was denied a moment ago, and a denial must not cause a deletion.',
    );
  if (defined)
    return warning('definition', `Every ${clip(defined.kind, 80)} goes with it, and none of them is recorded.`);
  return isOwned ? info('owned', '') : info('unowned', '');
}

const HINTS = {
  error: `If this is meant, annotate the object with ${ALLOW_DELETION}=true first.`,
  warning: 'Only a backup brings those objects back. Protect the kind against deletion to keep its CRD too.',
  info: 'If this was not meant, `patchguard restore` creates it again.',
};

/** The first DELETE of an object, with all that it held. Later ones find it waiting on its finalizers. */
export const deletion: Rule = {
  id: 'deletion',
  timing: 'deletion',
  inspect(context) {
    const { write, policy } = context;
    if (write.terminating || policy.allows('deletion', write.update, () => '')([])) return [];
    const { severity, reason, why } = verdictOn(context);
    const losses = bodyOf(context);
    const nothing: JsonObject = { metadata: {} };
    return [
      {
        severity,
        reason,
        isRoutine: severity === 'info',
        paths: losses.map(({ path }) => path),
        owners: unique(write.stored.entries.map(({ manager }) => manager)).sort(),
        losses,
        write: write.leaving(nothing),
        message: `${context.who} deletes this ${clip(write.update.kind, 80)}. ${why}`.trim(),
        hint: HINTS[severity],
      },
    ];
  },
};
