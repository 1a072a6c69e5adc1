import { basename } from 'node:path';
import { field, type Json, listField, textField } from '../../engine/fields/json.js';
import { POLICY_OBJECT, type PolicyDecision, readDecision, statesOf } from '../../engine/policy/decisions.js';
import { mergePolicies } from '../../engine/policy/merge.js';
import { gapIn, type Parsed, parseDocuments, parsePolicy, validatePolicy } from '../../engine/policy/parse.js';
import { Policy, type PolicyFlags } from '../../engine/policy/policy.js';
import type { PolicyData } from '../../engine/policy/schema.js';
import { InputError } from '../../engine/text/input-error.js';
import { filesAt } from './crd-files.js';
import { displayName, readTextFile } from './text-file.js';

const MAX_MIB = 1; // what a ConfigMap holds

export interface PolicyParts {
  readonly file?: PolicyData;
  readonly decisions: readonly PolicyDecision[];
}

/** `gap` says where a valid file looks unfinished. */
export async function readPolicyFile(file: string | undefined): Promise<{ data: PolicyData; gap?: string }> {
  if (!file) return { data: validatePolicy({}) };
  const text = await readTextFile(file, MAX_MIB);
  const data = parsePolicy(text, displayName(file));
  const gap = gapIn(text);
  return { data, gap: gap && `${displayName(file)}: ${gap}` };
}

export const addedTo = (base: PolicyData | undefined, later: PolicyData | undefined): PolicyData | undefined =>
  base && later ? mergePolicies(base, later) : (later ?? base);

const isList = (data: Json): boolean => textField(data, 'kind').endsWith('List');

function decisionsIn({ data, where }: Parsed): PolicyDecision[] {
  return (isList(data) ? listField(data, 'items') : [data]).flatMap((object, at) => {
    const start = isList(data) ? ['items', at] : [];
    if (!textField(object, 'apiVersion').startsWith('patchguard.io/')) return [];
    if (Object.entries(POLICY_OBJECT).some(([key, value]) => field(object, key) !== value))
      throw new InputError(`${where(start)}: a decision has the apiVersion patchguard.io/v1 and the kind Policy`);
    return readDecision(object, (place) => where([...start, 'spec', ...place]));
  });
}

/** The files and folders of `--policy`. Each adds to those before it. */
export async function readPolicyParts(paths: readonly string[] = []): Promise<PolicyParts> {
  let file: PolicyData | undefined;
  const decisions: PolicyDecision[] = [];
  for (const path of paths.filter(Boolean)) {
    for (const name of await filesAt(path)) {
      if (name !== path && basename(name).startsWith('kustomization.')) continue;
      const text = await readTextFile(name, MAX_MIB);
      const documents = parseDocuments(text, displayName(name));
      const found = documents.flatMap(decisionsIn);
      decisions.push(...found);
      // A folder in Git may hold other objects, and `kubectl get` may have found none.
      const isManifest = ({ data }: Parsed): boolean => isList(data) || textField(data, 'kind') !== '';
      const mayHoldOthers = name !== path || found.length > 0 || documents.some(({ data }) => isList(data));
      if (!mayHoldOthers || !documents.every(isManifest)) file = addedTo(file, parsePolicy(text, displayName(name)));
    }
  }
  const { broken } = statesOf(decisions, Date.now());
  if (broken.length > 0) throw new InputError(broken.map(({ problem }) => problem).join('\n'));
  return { file, decisions };
}

export function policyOf({ file, decisions }: PolicyParts, flags: PolicyFlags = {}): Policy {
  return new Policy(file, flags, statesOf(decisions, Date.now()).active);
}

export async function loadPolicy(paths: readonly string[] | undefined, flags: PolicyFlags): Promise<Policy> {
  return policyOf(await readPolicyParts(paths), flags);
}
