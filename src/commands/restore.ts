import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { explainApiError, statusOf } from '../cluster/api-error.js';
import { loadKubeConfig } from '../cluster/connection.js';
import { ObjectClient } from '../cluster/object-client.js';
import { stringifyExact } from '../fields/exact-json.js';
import { type JsonObject, textField } from '../fields/json.js';
import type { Restoration } from '../fields/json-patch.js';
import { formatPath } from '../fields/path.js';
import { readFindings, type StoredFinding } from '../input/findings-file.js';
import { displayName } from '../input/text-file.js';
import { isLossRule } from '../policy/vocabulary.js';
import { planRestore, RestoreRefused, stillLost, valuesToRestore } from '../repair/restore-plan.js';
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

const TRIES = 5;

const say = (text: string): void => console.error(printable(text));
const pathsOf = (values: readonly Restoration[]): string => listed(values.map(({ path }) => formatPath(path)));
const printPatch = (patch: readonly object[]): Promise<void> =>
  print(stringifyExact(patch, 2).split('\n').map(printable).join('\n'));
const versionOf = (object: JsonObject): string => textField(object.metadata, 'resourceVersion');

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

async function restoreLive(
  client: ObjectClient,
  finding: StoredFinding,
  values: readonly Restoration[],
  apply: boolean,
): Promise<void> {
  const subresource = values[0]?.path[0] === 'status' && client.hasStatusSubresource ? '/status' : '';
  const target = objectLabel(finding.object) + (subresource && ` ${subresource}`);
  for (let tries = 1; ; tries++) {
    const live = await client.read();
    const operations = planRestore(live, finding.object.uid, values);
    if (operations.length === 0) return say(`${target} already holds ${pathsOf(values)}. There is nothing to restore.`);
    // The positions in the patch, and the checks behind it, hold for this version alone.
    const patch = [{ op: 'test', path: '/metadata/resourceVersion', value: versionOf(live) }, ...operations];
    if (!apply) return printPatch(patch).then(() => say(`Pass --apply to send this to ${target}.`));
    const result = await client.patch(patch, subresource).catch(async (error: unknown) => {
      if (statusOf(error) === 422 && tries < TRIES && versionOf(await client.read()) !== versionOf(live))
        return undefined;
      throw error;
    });
    if (!result) continue;
    await printPatch(patch);
    const altered = stillLost(result, values);
    say(`Restored ${pathsOf(values)} on ${target}.`);
    return altered.length > 0
      ? say(`The API server or a webhook then changed or dropped ${pathsOf(altered)}.`)
      : undefined;
  }
}

async function restoreFinding(file: string, { id, kubeconfig, apply = false, path = [] }: RestoreFlags): Promise<void> {
  const finding = await findLoss(file, id.trim());
  const values = valuesToRestore(finding, path);
  if (!kubeconfig && !process.env.KUBECONFIG && !existsSync(join(homedir(), '.kube', 'config'))) {
    if (apply || path.length > 0) throw new InputError('there is no kubeconfig: pass --kubeconfig');
    await printPatch(finding.restore ?? []);
    return say('This is the patch as recorded. With --kubeconfig it is checked against the live object.');
  }
  const config = loadKubeConfig(kubeconfig ? { file: kubeconfig } : 'as-kubectl');
  try {
    await restoreLive(await ObjectClient.find(config, finding.object), finding, values, apply);
  } catch (error) {
    if (error instanceof RestoreRefused || error instanceof InputError) throw error;
    if (statusOf(error) === 404) throw new RestoreRefused(`${objectLabel(finding.object)} no longer exists`);
    throw new InputError(`cannot restore through ${config.getCurrentCluster()?.server}: ${explainApiError(error)}`);
  }
}

/** Returns the exit code: 1 where it refuses. */
export async function restore(file: string, flags: RestoreFlags): Promise<number> {
  try {
    await restoreFinding(file, flags);
    return 0;
  } catch (error) {
    if (!(error instanceof RestoreRefused)) throw error;
    say(`patchguard: refused: ${error.message}`);
    return 1;
  }
}
