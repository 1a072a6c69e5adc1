import { jsonText } from '../engine/fields/json-text.js';
import { fits, matcherFor } from '../engine/findings/filters.js';
import type { StoredFinding } from '../engine/findings/finding.js';
import { objectLabel } from '../engine/findings/finding.js';
import { isLossRule } from '../engine/policy/vocabulary.js';
import { InputError } from '../engine/text/input-error.js';
import { counted, listed, printable } from '../engine/text/phrases.js';
import { hasKubeConfig, loadKubeConfig } from '../io/kube/kubeconfig.js';
import { reasonToSkip, tasksByObject } from '../tools/restore/choose.js';
import { type Outcome, restoreFleet } from '../tools/restore/fleet-restore.js';
import { pathsOf, restorableOf } from '../tools/restore/restorable.js';
import { Progress } from '../tools/views/progress.js';
import {
  fallsShort,
  isRefusal,
  notesOf,
  outcomeBlocks,
  outcomeSummary,
  plannedLines,
} from '../tools/views/restore-outcomes.js';
import { print } from '../tools/views/terminal.js';
import { findingsFrom, sourceName } from './findings-source.js';
import type { SourceFlags } from './flags.js';

export interface RestoreFlags extends SourceFlags {
  readonly apply?: boolean;
  readonly all?: boolean;
  readonly path?: readonly string[];
}

const say = (text: string): void => console.error(printable(text));

function refuse(why: string): number {
  say(`patchguard: refused: ${why}`);
  return 1;
}

type Run = (chosen: readonly StoredFinding[], isNamed: boolean) => Promise<Outcome[]>;

/** One finding, by its id: standard output is the JSON Patch, for a person or for kubectl. */
async function restoreOne(finding: StoredFinding, flags: RestoreFlags, run: Run): Promise<number> {
  const { apply = false, path = [] } = flags;
  const unknown = path.filter((text) => ![...finding.paths, ...(finding.exact?.paths ?? [])].includes(text));
  if (!isLossRule(finding.rule)) return refuse(`a ${finding.rule} finding holds no lost values`);
  if (unknown.length > 0) return refuse(`the finding has no path ${listed(unknown)}; it has ${listed(finding.paths)}`);
  if (!hasKubeConfig(flags) && !apply && path.length === 0) {
    const { lacks } = restorableOf(finding);
    if (lacks) return refuse(`${lacks}. With --kubeconfig it restores the rest.`);
    await print(jsonText(finding.restore ?? [], 2));
    say('This is the patch as recorded. With --kubeconfig it is checked against the live object.');
    return 0;
  }

  const [outcome] = await run([finding], true);
  const [target, lacks] = [objectLabel(finding.object), outcome?.lacks.join('; ') ?? 'the finding has no paths'];
  if (outcome?.state === 'failed') throw new InputError(printable(`cannot restore ${target}: ${lacks}`));
  if (!outcome || isRefusal(outcome)) return refuse(`${target}: ${lacks}`);
  const [{ state, patch }, paths] = [outcome, pathsOf(outcome.values)];
  // What the log masks is not printed either.
  if (finding.exact) plannedLines(outcome).forEach(say);
  else if (patch) await print(jsonText(patch, 2));
  if (state === 'there') say(`${target} already holds ${paths}. There is nothing to restore.`);
  else say(apply ? `Restored ${paths} on ${target}.` : `Pass --apply to put ${paths} back on ${target}.`);
  for (const text of [...outcome.lacks, ...notesOf(outcome)]) say(`But ${text}.`);
  return Number(fallsShort(outcome));
}

async function restoreMany(findings: readonly StoredFinding[], flags: RestoreFlags, run: Run): Promise<number> {
  const skipped = (reason: string): number => findings.filter((finding) => reasonToSkip(finding) === reason).length;
  const outcomes = await run(
    findings.filter((finding) => !reasonToSkip(finding)),
    false,
  );
  for (const block of outcomeBlocks(outcomes, flags.all === true)) await print(block);
  await print(outcomeSummary(outcomes, flags.apply === true));
  if (skipped('stopped') > 0)
    say(`Left out: ${counted(skipped('stopped'), 'finding')} of writes that were denied or repaired.`);
  if (skipped('healthy') > 0)
    say(`Left out: ${counted(skipped('healthy'), 'info finding')}. Name one with --id to restore it.`);
  return Number(outcomes.some(fallsShort));
}

/** Returns the exit code: 1 where something that was lost is not back, or would not be. */
export async function restore(files: readonly string[], flags: RestoreFlags): Promise<number> {
  const [progress, matches, known] = [new Progress(files), matcherFor(flags), new Map<string, StoredFinding>()];
  // A loss that the other filters leave out may be newer than one that they pick.
  const ofObjects = { ...flags, id: undefined, user: undefined, rule: undefined, since: undefined };
  for await (const read of findingsFrom(files, ofObjects, progress)) {
    for (const finding of read.earlier ? [read, read.earlier] : [read]) {
      const counts = isLossRule(finding.rule) || (flags.id !== undefined && matches(finding));
      if (counts && known.get(finding.id)?.action !== 'denied') known.set(finding.id, finding);
    }
  }
  progress.finish();
  const all = [...known.values()];
  const run: Run = async (findings, isNamed) => {
    const chosen = new Set(findings);
    const objects = tasksByObject(all, {
      isChosen: (finding) => chosen.has(finding),
      isNamed,
      paths: flags.path ?? [],
    });
    const total = objects.flat().length;
    const outcomes = await restoreFleet(loadKubeConfig(flags), objects, flags.apply === true, (done) =>
      progress.step(done, total),
    );
    progress.clear();
    return outcomes;
  };
  const [matching, hasId] = [all.filter(matches), fits(flags.id)];
  // A record also answers to the id of the earlier values that it keeps.
  const named = matching.some(({ id }) => hasId(id)) ? matching.filter(({ id }) => hasId(id)) : matching;
  if (flags.id === undefined || named.length > 1)
    return (
      (await restoreMany(
        named.filter(({ rule }) => isLossRule(rule)),
        flags,
        run,
      )) || (progress.problems > 0 ? 2 : 0)
    );
  if (named[0]) return restoreOne(named[0], flags, run);
  throw new InputError(`${sourceName(files)} has no finding with the id ${printable(flags.id)}`);
}
