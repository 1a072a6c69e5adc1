import { gapIn, parsePolicy } from '../policy/parse.js';
import { Policy, type PolicyFlags } from '../policy/policy.js';
import { displayName, readTextFile } from './text-file.js';

const MAX_MIB = 1; // what a ConfigMap holds

/** `gap` says where a valid file looks unfinished. */
export async function readPolicy(
  file: string | undefined,
  flags: PolicyFlags,
): Promise<{ policy: Policy; gap?: string }> {
  if (!file) return { policy: new Policy(undefined, flags) };
  const text = await readTextFile(file, MAX_MIB);
  const [data, gap] = [parsePolicy(text, displayName(file)), gapIn(text)];
  return { policy: new Policy(data, flags), gap: gap && `${displayName(file)}: ${gap}` };
}

export async function loadPolicy(file: string | undefined, flags: PolicyFlags): Promise<Policy> {
  return (await readPolicy(file, flags)).policy;
}
