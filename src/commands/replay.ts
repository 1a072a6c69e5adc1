import { Ledger } from '../findings/ledger.js';
import { Repeats } from '../findings/repeats.js';
import { Guard } from '../guard/guard.js';
import { loadSchemas } from '../input/crd-files.js';
import { loadPolicy } from '../input/policy-file.js';
import { Traffic } from '../replay/traffic.js';
import { Progress } from '../report/progress.js';
import { type VerdictFlags, Verdicts } from '../report/verdicts.js';
import { messageOf } from '../text/input-error.js';
import { counted, printable } from '../text/phrases.js';
import type { PolicySource, SchemaSource } from './flags.js';
import { keepHeapSmall } from './small-heap.js';

export async function replay(
  files: readonly string[],
  flags: PolicySource & SchemaSource & VerdictFlags,
): Promise<number> {
  keepHeapSmall();
  const guard = new Guard(await loadPolicy(flags.policy, flags));
  guard.schemas = await loadSchemas(flags.crds);
  const [traffic, ledger, progress, verdicts] = [new Traffic(), new Ledger(), new Progress(files), new Verdicts(flags)];
  const repeats = new Repeats();
  let calls = 0;
  for await (const { update, vantage, at } of traffic.calls(files, progress)) {
    calls++;
    const { findings, attempt, faults } = guard.review(update, vantage, at);
    for (const { source, error } of faults) {
      progress.problem(printable(`a fault in ${source} on ${update.kind} ${update.name}: ${messageOf(error)}`));
    }
    for (const finding of update.dryRun ? [] : findings) {
      // The recorded validating call knows nothing of this run's repairs, so the first word on a finding stands.
      const novelty = ledger.enter(finding, attempt);
      for (const line of novelty === 'new' ? [finding] : novelty === 'repeat' ? repeats.add(finding) : []) {
        progress.clear();
        await verdicts.add(line);
      }
    }
  }
  for (const line of repeats.due()) await verdicts.add(line);
  progress.finish();
  if (calls === 0) progress.note('Note: the input holds no update that can be judged.');
  for (const note of traffic.notes()) progress.note(`Note: ${note}`);
  return verdicts.finish(counted(calls, 'update'), progress.problems + Number(calls === 0 || traffic.lacksObjects));
}
