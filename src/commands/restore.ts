import { stringifyExact } from '../fields/json-text.js';
import { objectLabel } from '../findings/finding.js';
import type { StoredFinding } from '../input/findings-file.js';
import { displayName } from '../input/text-file.js';
import { hasKubeConfig, loadKubeConfig } from '../kube/kubeconfig.js';
import { isLossRule } from '../policy/vocabulary.js';
import { Progress } from '../report/progress.js';
import { fallsShort, outcomeLines, outcomeSummary } from '../report/restore-outcomes.js';
import { print } from '../report/terminal.js';
import { type Outcome, pathsOf, restoreFleet } from '../restore/fleet-restore.js';
import { reasonToSkip, restorableOf, tasksByObject } from '../restore/restorable.js';
import { InputError } from '../text/input-error.js';
import { counted, listed, printable } from '../text/phrases.js';
import { findingsFrom } from './findings-source.js';
import type { SourceFlags } from './flags.js';

export interface RestoreFlags extends SourceFlags {
  readonly apply?: boolean;
  readonly path?: readonly string[];
}

const say = (text: string): void => console.error(printable(text));
const printPatch = (patch: readonly object[]): Promise<void> =>
  print(stringifyExact(patch, 2).split('\n').map(printable).join('\n'));

function refuse(why: string): number {
  say(`patchguard: refused: ${why}`);
  return 1;
}

function run(findings: readonly StoredFinding[], flags: RestoreFlags, progress: Progress): Promise<Outcome[]> {
  const objects = tasksByObject(findings, flags.path ?? []);
  const total = objects.flat().length;
  return restoreFleet(loadKubeConfig(flags), objects, flags.apply === true, (done) => progress.step(done, total));
}

/** One finding, by its id: standard output is the JSON Patch, for a person or for kubectl. */
async function restoreOne(finding: StoredFinding, flags: RestoreFlags, progress: Progress): Promise<number> {
  const { apply = false, path = [] } = flags;
  const { paths } = finding.exact ?? finding;
  const unknown = path.filter((text) => !paths.includes(text));
  if (!isLossRule(finding.rule)) return refuse(`a ${finding.rule} finding holds no lost values`);
  if (unknown.length > 0) return refuse(`the finding has no path ${listed(unknown)}; it has ${listed(finding.paths)}`);
  if (!hasKubeConfig(flags) && !apply && path.length === 0) {
    const { lacks } = restorableOf(finding);
    if (lacks) return refuse(`${lacks}. With --kubeconfig it restores the rest.`);
    await printPatch(finding.restore ?? []);
    say('This is the patch as recorded. With --kubeconfig it is checked against the live object.');
    return 0;
  }

  const [outcome] = await run([finding], flags, progress);
  const target = objectLabel(finding.object);
  if (outcome?.state === 'failed') throw new InputError(printable(`cannot restore ${target}: ${outcome.note}`));
  if (!outcome || outcome.state === 'refused' || outcome.state === 'undone')
    return refuse(`${target}: ${outcome?.note}`);
  const { task, state, patch, note } = outcome;
  // What the log masks is not printed either.
  if (patch && !finding.exact) await printPatch(patch);
  if (state === 'there') say(`${target} already holds ${pathsOf(task.values)}. There is nothing to restore.`);
  else
    say(
      apply
        ? `Restored ${pathsOf(task.values)} on ${target}.`
        : `Pass --apply to put ${pathsOf(task.values)} back on ${target}.`,
    );
  for (const text of [note, task.lacks]) if (text) say(`But ${text}.`);
  return Number(fallsShort(outcome));
}

async function restoreMany(
  findings: readonly StoredFinding[],
  flags: RestoreFlags,
  progress: Progress,
): Promise<number> {
  const skipped = (reason: string): number => findings.filter((finding) => reasonToSkip(finding) === reason).length;
  const outcomes = await run(
    findings.filter((finding) => !reasonToSkip(finding)),
    flags,
    progress,
  );
  progress.clear();
  for (const outcome of outcomes) await print(outcomeLines(outcome));
  await print(outcomeSummary(outcomes, flags.apply === true));
  if (skipped('stopped') > 0)
    say(`Left out: ${counted(skipped('stopped'), 'finding')} of writes that were denied or repaired.`);
  if (skipped('healthy') > 0)
    say(`Left out: ${counted(skipped('healthy'), 'info finding')}. Name one with --id to restore it.`);
  if (outcomes.some(fallsShort)) return 1;
  return progress.problems > 0 ? 2 : 0;
}

/** Returns the exit code: 1 where something that was lost is not back, or would not be. */
export async function restore(file: string | undefined, flags: RestoreFlags): Promise<number> {
  const files = file === undefined ? [] : [file];
  const progress = new Progress(files);
  const findings = new Map<string, StoredFinding>();
  for await (const finding of findingsFrom(files, flags, progress)) {
    const counts = flags.id !== undefined || isLossRule(finding.rule);
    if (counts && findings.get(finding.id)?.action !== 'denied') findings.set(finding.id, finding);
  }
  progress.finish();
  const [first] = findings.values();
  if (flags.id === undefined || findings.size > 1)
    return restoreMany(
      [...findings.values()].filter(({ rule }) => isLossRule(rule)),
      flags,
      progress,
    );
  if (first) return restoreOne(first, flags, progress);
  throw new InputError(`${file ? displayName(file) : 'the store'} has no finding with the id ${printable(flags.id)}`);
}
