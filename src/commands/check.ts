import { equal, field, objectField, without } from '../engine/fields/json.js';
import { withValuesShown } from '../engine/findings/hide-text.js';
import { Guard } from '../engine/guard/guard.js';
import { InputError } from '../engine/text/input-error.js';
import { counted, listed } from '../engine/text/phrases.js';
import { UNNAMED_MANAGER, updateBetween, type WriteDetails, wholeWrite } from '../engine/write/from-objects.js';
import type { Update } from '../engine/write/update.js';
import { Write } from '../engine/write/write.js';
import { loadSchemas } from '../io/input/crd-files.js';
import { type Manifest, pairUp, readManifests } from '../io/input/manifests.js';
import { loadPolicy } from '../io/input/policy-file.js';
import { Progress } from '../tools/views/progress.js';
import { type VerdictFlags, Verdicts } from '../tools/views/verdicts.js';
import type { PolicySource, SchemaSource } from './flags.js';
import { keepHeapSmall } from './small-heap.js';

const labels = (manifests: readonly Manifest[]): string => listed(manifests.map(({ label }) => label));

/** What two files cannot say, and how to supply it. */
function caveats(write: Write): string[] {
  const { before, after, fieldManager, subresource } = write.update;
  const statusDiffers = field(after, 'status') !== undefined && !equal(before.status, after.status);
  return [
    !write.stored.tracked &&
      "OLD has no managedFields, so nothing says who owns what: every lost subtree is an error, even the writer's own, " +
        'and an item lost from a list may go unseen. `kubectl get -o yaml --show-managed-fields` supplies them.',
    write.timing === 'stale' &&
      'NEW has the older resourceVersion, so it would get a 409 and lose nothing. Are the files swapped?',
    fieldManager === UNNAMED_MANAGER && 'The writer is taken to own nothing. Name it with --field-manager.',
    statusDiffers &&
      !subresource &&
      write.statusFate !== 'kept' &&
      'Status differs. To judge its losses, pass --subresource status.',
  ].filter((caveat) => typeof caveat === 'string');
}

export async function check(
  oldFile: string,
  newFile: string,
  flags: PolicySource &
    SchemaSource &
    VerdictFlags &
    WriteDetails & { readonly prune?: boolean; readonly recreate?: boolean },
): Promise<number> {
  keepHeapSmall();
  const guard = new Guard(await loadPolicy(flags.policy, flags));
  guard.schemas = await loadSchemas(flags.crds);
  const progress = new Progress([oldFile, newFile]);
  const { pairs, onlyBefore, onlyAfter } = pairUp(
    await readManifests(oldFile, progress),
    await readManifests(newFile, progress),
  );
  const deleted = flags.prune ? onlyBefore : [];
  if (pairs.length + deleted.length === 0)
    throw new InputError(`no object is in both files: OLD has ${labels(onlyBefore)}, and NEW has ${labels(onlyAfter)}`);

  const verdicts = new Verdicts(flags);
  const notes = new Set<string>();
  if (onlyBefore.length > deleted.length)
    notes.add(`Only in OLD, so not judged without --prune: ${labels(onlyBefore)}.`);
  if (onlyAfter.length > 0) notes.add(`Only in NEW, so not judged: ${labels(onlyAfter)}.`);
  progress.clear();
  const judge = async (update: Update): Promise<void> => {
    const { findings, exact, faults } = guard.review(update, 'sole', Date.now());
    if (faults[0]) throw faults[0].error;
    for (const finding of findings)
      await verdicts.add(flags.showValues ? withValuesShown(finding, exact?.get(finding)) : finding);
  };
  for (const { object } of deleted) await judge(wholeWrite('deletion', object, flags));
  for (const [{ object: before }, { object: after }] of pairs) {
    const update = updateBetween(before, after, flags);
    if (flags.recreate) {
      const finalized = { ...before, metadata: without(objectField(before, 'metadata'), ['finalizers']) };
      await judge(wholeWrite('deletion', finalized, flags));
      await judge({ ...wholeWrite('creation', after, flags), namespace: update.namespace });
    } else await judge(update);
    for (const caveat of caveats(new Write(update, 'proposed'))) notes.add(caveat);
  }
  for (const note of notes) progress.note(`Note: ${note}`);
  return verdicts.finish(counted(pairs.length + deleted.length, 'object'), progress.problems);
}
