import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { explainApiError, statusOf } from '../cluster/api-error.js';
import { loadKubeConfig } from '../cluster/connection.js';
import { ObjectClient } from '../cluster/object-client.js';
import { Restorer, SETTLE_MS } from '../cluster/restorer.js';
import type { Restoration } from '../fields/json-patch.js';
import { stringifyExact } from '../fields/json-text.js';
import { formatPath } from '../fields/path.js';
import { readFindings, type StoredFinding } from '../input/findings-file.js';
import { displayName } from '../input/text-file.js';
import { isLossRule } from '../policy/vocabulary.js';
import { RestoreRefused, valuesToRestore } from '../repair/restore-plan.js';
import { objectLabel } from '../report/loss-diff.js';
import { Progress } from '../report/progress.js';
import { print } from '../report/terminal.js';
import { InputError } from '../text/input-error.js';
import { listed, printable } from '../text/phrases.js';

export interface RestoreFlags {
  readonly id: string;
  readonly kubeconfig?: string;
  readonly apply?: boolean;
  readonly path?: readonly string[];
}

const say = (text: string): void => console.error(printable(text));
const pathsOf = (values: readonly Restoration[]): string => listed(values.map(({ path }) => formatPath(path)));
const printPatch = (patch: readonly object[]): Promise<void> =>
  print(stringifyExact(patch, 2).split('\n').map(printable).join('\n'));

async function findLoss(file: string, id: string): Promise<StoredFinding> {
  const progress = new Progress([file]);
  for await (const finding of readFindings(file, progress)) {
    if (finding.id !== id) continue;
    progress.clear();
    if (!isLossRule(finding.rule)) throw new RestoreRefused(`a ${finding.rule} finding holds no lost values`);
    return finding;
  }
  progress.finish();
  throw new InputError(`${displayName(file)} has no finding with the id ${printable(id)}`);
}

/** Returns whether the values are there in the end. */
async function restoreLive(
  restorer: Restorer,
  finding: StoredFinding,
  values: readonly Restoration[],
  apply: boolean,
): Promise<boolean> {
  const target = objectLabel(finding.object) + (restorer.subresource && ` ${restorer.subresource}`);
  const { patch, altered = [], isMarked = false } = apply ? await restorer.apply() : { patch: await restorer.plan() };
  if (patch.length === 0) say(`${target} already holds ${pathsOf(values)}. There is nothing to restore.`);
  else await printPatch(patch);
  if (patch.length > 0 && !apply) say(`Pass --apply to send this to ${target}.`);
  if (patch.length === 0 || !apply) return true;

  await sleep(SETTLE_MS);
  const gone = (await restorer.missing()).filter((value) => !altered.includes(value));
  if (gone.length > 0) {
    say(
      `Put ${pathsOf(gone)} back on ${target}, but it is gone again or changed. Have patchguard enforce or repair for ${finding.user}, then restore again.`,
    );
    return false;
  }
  const holds = isMarked ? ` Where patchguard enforces or repairs, ${finding.user} cannot remove it again.` : '';
  say(`Restored ${pathsOf(values)} on ${target}.${holds}`);
  if (altered.length > 0) say(`The API server or a webhook then changed or dropped ${pathsOf(altered)}.`);
  return true;
}

async function restoreFinding(
  file: string,
  { id, kubeconfig, apply = false, path = [] }: RestoreFlags,
): Promise<boolean> {
  const finding = await findLoss(file, id.trim());
  const values = valuesToRestore(finding, path);
  if (!kubeconfig && !process.env.KUBECONFIG && !existsSync(join(homedir(), '.kube', 'config'))) {
    if (apply || path.length > 0) throw new InputError('there is no kubeconfig: pass --kubeconfig');
    await printPatch(finding.restore ?? []);
    say('This is the patch as recorded. With --kubeconfig it is checked against the live object.');
    return true;
  }
  const config = loadKubeConfig(kubeconfig ? { file: kubeconfig } : 'as-kubectl');
  try {
    return await restoreLive(
      new Restorer(await ObjectClient.find(config, finding.object), finding, values),
      finding,
      values,
      apply,
    );
  } catch (error) {
    if (error instanceof RestoreRefused || error instanceof InputError) throw error;
    if (statusOf(error) === 404) throw new RestoreRefused(`${objectLabel(finding.object)} no longer exists`);
    throw new InputError(`cannot restore through ${config.getCurrentCluster()?.server}: ${explainApiError(error)}`);
  }
}

/** Returns the exit code: 1 where it refuses, or the values do not stay. */
export async function restore(file: string, flags: RestoreFlags): Promise<number> {
  try {
    return (await restoreFinding(file, flags)) ? 0 : 1;
  } catch (error) {
    if (!(error instanceof RestoreRefused)) throw error;
    say(`patchguard: refused: ${error.message}`);
    return 1;
  }
}
