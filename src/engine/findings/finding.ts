import type { Json, JsonObject } from '../fields/json.js';
import type { PatchOperation } from '../fields/json-patch.js';
import type { Mode, RuleId, Severity } from '../policy/vocabulary.js';
import { splitApiVersion } from '../shape/api-version.js';
import type { Update } from '../write/update.js';

export const FINDING_SCHEMA = 'patchguard/v1';

export type Action = 'logged' | 'denied' | 'repaired';

/** Why a finding may hold no value for a path. */
export const WITHHELD = {
  redacted: 'redacted',
  'too-large': 'too large to record',
  embedded: 'inside a JSON or YAML string, which only its writer can render',
  unserved: 'dropped by the API server before any webhook saw them',
} as const;

export interface MaskedValue {
  readonly path: string;
  readonly value: Json;
  /** For a list item, its old position. */
  readonly index?: number;
}

export interface ObjectReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  /** The stored version that the write met. */
  readonly resourceVersion: string;
}

/** One line of the findings log. Users store these: keys may be added, and never removed or changed in meaning. */
export interface Finding {
  readonly schema: typeof FINDING_SCHEMA;
  readonly id: string;
  readonly time: string;
  readonly rule: RuleId;
  readonly severity: Severity;
  readonly reason: string;
  /** Why a loss of another's is no error. */
  readonly doubt?: string;
  /** The known bug whose signature the loss or the burst bears. */
  readonly bug?: string;
  /** The write also removes spec fields that its own manager had set. */
  readonly dropsOwn?: boolean;
  /** From --cluster-name. */
  readonly cluster?: string;
  readonly mode: Mode;
  readonly action: Action;
  /** Whether `enforce` mode, with the same policy, denies this write. */
  readonly wouldDeny: boolean;
  readonly stage: 'mutate' | 'validate';
  readonly user: string;
  readonly manager: string;
  /** The Pod to which the writer's token is bound. */
  readonly pod?: string;
  readonly subresource: string;
  readonly object: ObjectReference;
  readonly paths: readonly string[];
  /** How many more paths there were than fit. */
  readonly omittedPaths?: number;
  readonly owners: readonly string[];
  /** For a loss, the first paths that the same write sets. */
  readonly sets?: readonly string[];
  readonly message: string;
  readonly hint: string;
  /** For the rules that count: how many events, in how long. */
  readonly count?: number;
  readonly seconds?: number;
  /** On a later line with the same id: how many more such writes have come since the last. */
  readonly repeats?: number;
  /** A JSON Patch that puts lost values back into the object as written, in the order of `paths`. */
  readonly restore?: readonly PatchOperation[];
  /** The lost values that `restore` lacks, with each hidden key and leaf replaced. */
  readonly masked?: readonly MaskedValue[];
  /** By path, what the write put in place of a lost value, masked likewise. A restore may overwrite that, and nothing else. */
  readonly replacedBy?: JsonObject;
  /** The stored managedFields, cut down to the values in `restore`, so that those can go back to their owners. */
  readonly ownership?: readonly JsonObject[];
  /** By the path of each list that lost an item, the items that it held, so that one can go back beside its neighbour. */
  readonly order?: Readonly<Record<string, readonly string[]>>;
  /** It shows only text that the policy knows to be harmless. */
  readonly textHidden?: boolean;
  /** Why the last of `paths` have no value in `restore`. */
  readonly withheld?: keyof typeof WITHHELD;
}

/** All that a finding says of what was lost. */
export type LostValues = Pick<
  Finding,
  'paths' | 'omittedPaths' | 'restore' | 'masked' | 'replacedBy' | 'ownership' | 'order' | 'withheld' | 'textHidden'
>;

/** Every key is present, so that spreading these over another finding leaves none of that one's values. */
export function lostValuesIn(finding: LostValues): LostValues {
  const { paths, omittedPaths, restore, masked, replacedBy, ownership, order, withheld, textHidden } = finding;
  return { paths, omittedPaths, restore, masked, replacedBy, ownership, order, withheld, textHidden };
}

/** A finding from a log or from the store, which a later version with more rules may have written. */
export type StoredFinding = Omit<Finding, 'schema' | 'rule' | 'mode' | 'stage'> & {
  readonly rule: string;
  readonly mode?: string;
  readonly stage?: string;
  /** A record of the store stands for this many writes, the first of them at `firstTime` and the latest at `time`. */
  readonly writes?: number;
  readonly firstTime?: string;
  /** How many of them were only logged, and so took the values away. */
  readonly landed?: number;
  readonly denied?: number;
  readonly repaired?: number;
  /** The ids of some of the others. */
  readonly otherIds?: readonly string[];
  /** The lost values with their text, where the finding hides some. Only `restore` and --show-values use them. */
  readonly exact?: LostValues;
  /** From the store alone: the largest other values that a write of this record lost before. */
  readonly earlier?: StoredFinding;
};

export const hasLanded = ({ landed, action }: StoredFinding): boolean => (landed ?? Number(action === 'logged')) > 0;

/** A finding as one line for the writer. */
export function sentence({ rule, message, hint }: Pick<Finding, 'rule' | 'message' | 'hint'>, outcome = ''): string {
  return `${rule}: ${message} ${outcome}${outcome && ' '}${hint}`;
}

export function objectLabel({ kind, namespace, name }: ObjectReference): string {
  return `${kind} ${namespace && `${namespace}/`}${name}`;
}

/** As much of the write as a policy's selectors look at. */
export function updateOf({ object, subresource, user, manager }: StoredFinding): Update {
  const { kind, namespace, name } = object;
  const { group, version } = splitApiVersion(object.apiVersion);
  return {
    before: {},
    after: {},
    resource: '',
    dryRun: false,
    group,
    version,
    kind,
    namespace,
    name,
    subresource,
    user,
    fieldManager: manager,
  };
}
