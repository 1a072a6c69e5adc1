import { Guard } from '../engine/guard/guard.js';
import { counted } from '../engine/text/phrases.js';
import { loadSchemas } from '../io/input/crd-files.js';
import { loadPolicy } from '../io/input/policy-file.js';
import { judgeTraffic } from '../tools/replay/judge-traffic.js';
import { Traffic } from '../tools/replay/traffic.js';
import { Progress } from '../tools/views/progress.js';
import { type VerdictFlags, Verdicts } from '../tools/views/verdicts.js';
import type { PolicySource, SchemaSource } from './flags.js';
import { keepHeapSmall } from './small-heap.js';

export async function replay(
  files: readonly string[],
  flags: PolicySource & SchemaSource & VerdictFlags,
): Promise<number> {
  keepHeapSmall();
  const guard = new Guard(await loadPolicy(flags.policy, flags));
  guard.schemas = await loadSchemas(flags.crds);
  const traffic = new Traffic();
  const progress = new Progress(files);
  const verdicts = new Verdicts(flags);
  for await (const finding of judgeTraffic(traffic.calls(files, progress), guard, progress, flags.showValues)) {
    progress.clear();
    await verdicts.add(finding);
  }
  const calls = traffic.count;
  progress.finish();
  if (calls === 0) progress.note('Note: the input holds no write that can be judged.');
  for (const note of traffic.notes()) progress.note(`Note: ${note}`);
  return verdicts.finish(counted(calls, 'write'), progress.problems + Number(calls === 0 || traffic.lacksObjects));
}
