import { Cases } from '../engine/cases/cases.js';
import { CommandLines } from '../engine/cases/command-lines.js';
import { jsonText } from '../engine/fields/json-text.js';
import { fits, matcherFor } from '../engine/findings/filters.js';
import { hasLanded, objectLabel, type StoredFinding } from '../engine/findings/finding.js';
import { MASK } from '../engine/policy/masking.js';
import type { Policy } from '../engine/policy/policy.js';
import { isLossRule } from '../engine/policy/vocabulary.js';
import { InputError } from '../engine/text/input-error.js';
import { counted, listed, printable } from '../engine/text/phrases.js';
import { hasKubeConfig, loadKubeConfig } from '../io/kube/kubeconfig.js';
import type { Task } from '../tools/restore/choose.js';
import { changedObjects } from '../tools/restore/choose.js';
import { deletedObjects } from '../tools/restore/choose-deleted.js';
import { type Outcome, restoreFleet } from '../tools/restore/fleet-restore.js';
import { restorableOf } from '../tools/restore/restorable.js';
import { Progress } from '../tools/views/progress.js';
import { fallsShort, hidesText, outcomeBlocks, outcomeSummary } from '../tools/views/restore-outcomes.js';
import { print, say } from '../tools/views/terminal.js';
import { findingsFrom, sourceName } from './findings-source.js';
import type { CaseFlags } from './flags.js';
import { policyInForce } from './read-cases.js';

export interface RestoreFlags extends CaseFlags {
  readonly apply?: boolean;
  readonly all?: boolean;
  readonly path?: readonly string[];
}

function refuse(why: string): number {
  say(`patchguard: refused: ${why}`);
  return 1;
}

/** With no cluster there is nothing to plan against, so standard output is the JSON Patch, for kubectl. */
async function printRecordedPatch(finding: StoredFinding): Promise<number> {
  const { lacks } = restorableOf(finding);
  if (lacks) return refuse(lacks);
  await print(jsonText((finding.exact ?? finding).restore ?? [], 2));
  say('This is the patch as recorded. With --kubeconfig it is checked against the live object.');
  return 0;
}

/** All that is known of the chosen objects, since a finding that the other filters leave out may be newer. */
async function readHistory(
  files: readonly string[],
  flags: RestoreFlags,
  progress: Progress,
): Promise<StoredFinding[]> {
  const { namespace, kind, name, store, kubeconfig, context } = flags;
  const known = new Map<string, StoredFinding>();
  for await (const read of findingsFrom(files, { namespace, kind, name, store, kubeconfig, context }, progress)) {
    for (const finding of read.earlier ? [read, read.earlier] : [read]) {
      const counts = isLossRule(finding.rule) || finding.rule === 'written-back' || finding.id === flags.id;
      if (counts && known.get(finding.id)?.action !== 'denied') known.set(finding.id, finding);
    }
  }
  progress.finish();
  return [...known.values()];
}

function warnOfRepeats(outcomes: readonly Outcome[], policy: Policy, lines: CommandLines): void {
  const cases = new Cases(policy);
  for (const { task, state } of outcomes) if (state !== 'there' && state !== 'refused') cases.add(task.finding);
  for (const found of cases.all().filter(({ objectsBy }) => objectsBy.open + objectsBy.expected > 0)) {
    const { protect } = lines.forCase(found);
    if (protect) say(`Nothing stops ${found.user} from doing it again. To stop it: ${protect} --apply`);
  }
}

/** Returns the exit code: 1 where something that was lost is not back, or would not be. */
export async function restore(files: readonly string[], flags: RestoreFlags): Promise<number> {
  const { id, apply = false, path: paths = [] } = flags;
  const progress = new Progress(files);
  const history = await readHistory(files, flags, progress);
  const matching = history.filter(matcherFor(flags));
  // A record also answers to the id of the earlier values that it keeps.
  const byOwnId = matching.filter((finding) => fits(id)(finding.id));
  const picked = byOwnId.length > 0 ? byOwnId : matching;
  const named = id !== undefined && picked.length === 1 ? picked[0] : undefined;
  if (id !== undefined && picked.length === 0)
    throw new InputError(`${sourceName(files)} has no finding with the id ${printable(id)}`);
  if (named && !isLossRule(named.rule)) return refuse(`a ${named.rule} finding holds no lost values`);
  const losses = picked.filter(({ rule }) => isLossRule(rule) && (rule !== 'deletion' || paths.length === 0));
  if (losses.length === 0 && picked.some(({ rule }) => rule === 'deletion'))
    return refuse('--path does not apply to a deletion: an object comes back whole or not at all');
  if (named && named.rule !== 'deletion' && !hasKubeConfig(flags) && !apply && paths.length === 0)
    return printRecordedPatch(named);
  const known = new Set(losses.flatMap((finding) => [...finding.paths, ...(finding.exact?.paths ?? [])]));
  const unknown = paths.filter((path) => !known.has(path));
  if (unknown.length > 0) return refuse(`no finding that matches has the path ${listed(unknown)}`);

  const landed = losses.filter((finding) => named || hasLanded(finding));
  const takesInfo = [id, flags.case, flags.rule].some((filter) => filter !== undefined);
  const chosen = new Set(landed.filter(({ severity }) => takesInfo || severity !== 'info'));
  const policy = await policyInForce(files, flags, say, true);
  const audience = flags.showValues ? 'store' : 'log';
  const choice = { chosen, isNamed: named !== undefined, paths, policy, audience } as const;
  const deleted = deletedObjects(history, choice);
  const changed = changedObjects(history, choice);
  const labelOf = ([task]: Task[]): string => (task ? objectLabel(task.finding.object) : '');
  const objects = [...deleted.objects, ...changed.objects].sort((a, b) => labelOf(a).localeCompare(labelOf(b)));
  const total = objects.flat().length;
  const outcomes = await restoreFleet(loadKubeConfig(flags), objects, {
    apply,
    isKindNamed: flags.kind !== undefined && !/[*?]/.test(flags.kind),
    onProgress: (done) => progress.step(done, total),
  });
  progress.clear();
  for (const block of outcomeBlocks(outcomes, flags.all === true)) await print(block);
  await print(outcomeSummary(outcomes, apply));
  if (!apply && outcomes.some(hidesText))
    say(`${MASK} stands for hidden text. The real text is restored, and --show-values shows it.`);
  const leftOut: [count: number, noun: string, why: string][] = [
    [losses.length - landed.length, 'finding', ' of writes that were denied or repaired'],
    [landed.length - chosen.size, 'info finding', '. Name them with --case, --rule or --id'],
    [changed.allowed, 'value', ' whose loss the policy allows'],
    [deleted.allowed, 'object', ' whose deletion was declared, or is allowed'],
  ];
  for (const [count, noun, why] of leftOut) if (count > 0) say(`Left out: ${counted(count, noun)}${why}.`);
  warnOfRepeats(outcomes, policy, new CommandLines(files, flags));
  if (outcomes.some(fallsShort)) return 1;
  return progress.problems > 0 ? 2 : 0;
}
