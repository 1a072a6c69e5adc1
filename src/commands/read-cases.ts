import type { Case } from '../engine/cases/case.js';
import { type CaseOptions, Cases, type Counted } from '../engine/cases/cases.js';
import { Preview } from '../engine/cases/preview.js';
import { blamed, caseIdOf } from '../engine/findings/case-id.js';
import type { StoredFinding } from '../engine/findings/finding.js';
import { areAlike } from '../engine/findings/record.js';
import type { Policy } from '../engine/policy/policy.js';
import { InputError } from '../engine/text/input-error.js';
import { printable } from '../engine/text/phrases.js';
import { addedTo, policyOf, readPolicyParts } from '../io/input/policy-file.js';
import { Progress } from '../tools/views/progress.js';
import { findingsFrom, sourceName } from './findings-source.js';
import type { CaseFlags } from './flags.js';
import { keepHeapSmall } from './small-heap.js';

export const decisionsAt = ({ policies, store }: CaseFlags): string => policies ?? store;

/** What --policy names, added to the cluster's own. Logs are read beside a cluster only where a flag asks for one. */
export async function policyInForce(
  files: readonly string[],
  flags: CaseFlags & { apply?: boolean },
  note: (text: string) => void,
  hasCluster = files.length === 0 || Boolean(flags.kubeconfig || flags.context || flags.policies || flags.apply),
): Promise<Policy> {
  const given = await readPolicyParts(flags.policy);
  if (!hasCluster) return policyOf(given);
  const { clusterPolicy } = await import('../io/decisions/cluster-policy.js');
  const { file, decisions } = await clusterPolicy(flags, decisionsAt(flags), note);
  const others = decisions.filter(({ name }) => !given.decisions.some((each) => each.name === name));
  return policyOf({ file: addedTo(file, given.file), decisions: [...others, ...given.decisions] });
}

/** Only the objects can tell whether their values are back. */
async function settleRestored(losses: Map<StoredFinding, Case>, policy: Policy, flags: CaseFlags): Promise<void> {
  const inDoubt = [...losses].filter(([, { isOpen }]) => !isOpen);
  if (inDoubt.length === 0) return;
  const { loadKubeConfig } = await import('../io/kube/kubeconfig.js');
  const { unrestored } = await import('../tools/restore/still-lost.js');
  const findings = inDoubt.map(([finding]) => finding);
  const lost = new Set((await unrestored(loadKubeConfig(flags), findings, policy)).map((each) => losses.get(each)));
  for (const [, found] of inDoubt) found.isUnrestored = lost.has(found);
}

interface Reading extends Pick<CaseOptions, 'keepsValuesOf'> {
  /** Findings are judged anew under the policy, in place of being shown as recorded. */
  readonly previews?: boolean;
  /** It tells `lost` from `settled`, which takes a read of each object that lost something protected. */
  readonly readsObjects?: boolean;
  /** The caller has its own word on the decisions. */
  readonly isQuiet?: boolean;
  each?(recorded: StoredFinding, counted: Counted | undefined): void;
}

export async function readCases(
  files: readonly string[],
  flags: CaseFlags,
  { previews, keepsValuesOf, readsObjects, isQuiet, each }: Reading = {},
): Promise<{ cases: Cases; unreadable: number; preview?: Preview }> {
  keepHeapSmall();
  const progress = new Progress(files);
  const notes: string[] = [];
  const policy = await policyInForce(files, flags, (text) => notes.push(text));
  const preview = previews ? new Preview(policy) : undefined;
  const cases = new Cases(policy, { preview, keepsValuesOf, now: Date.now() });
  const protectedLosses = new Map<StoredFinding, Case>();
  for await (const recorded of findingsFrom(files, flags, progress)) {
    const counted = cases.add(recorded);
    each?.(recorded, counted);
    // A log has no values to look for, so its cases stay lost.
    if (readsObjects && files.length === 0 && counted?.isProtectedLoss) protectedLosses.set(recorded, counted.within);
  }
  await settleRestored(protectedLosses, policy, flags);
  // Only now, since a store that cannot be read either has the better message.
  for (const note of isQuiet ? [] : notes) progress.note(printable(note));
  progress.finish();
  return { cases, unreadable: progress.problems, preview };
}

/** The case that an id names and, where it is a finding's, that finding. */
export async function findCase(
  given: string,
  files: readonly string[],
  flags: CaseFlags,
  reading: Pick<Reading, 'readsObjects'> = {},
): Promise<{ found: Case; finding?: StoredFinding; unreadable: number }> {
  const id = given.trim();
  let finding: StoredFinding | undefined;
  let alike: StoredFinding | undefined;
  const { cases, unreadable } = await readCases(files, flags, {
    ...reading,
    keepsValuesOf: (caseId) => caseId === id,
    each(recorded) {
      const named =
        [recorded.earlier, recorded].find((each) => each?.id === id) ?? (recorded.otherIds?.includes(id) && recorded);
      if (named && finding?.action !== 'denied') finding = blamed(named);
      if (areAlike(id, recorded.id)) alike = blamed(recorded);
    },
  });
  finding ??= alike;
  const found = cases.get(finding ? caseIdOf(finding) : id);
  if (found) return { found, finding, unreadable };
  const hint =
    files.length > 0 ? '' : '. A new finding takes a moment to arrive, and `patchguard cases` lists the cases';
  throw new InputError(`${sourceName(files)} has no case or finding with the id ${printable(id)}${hint}`);
}
