import { parsePolicy } from '../policy/parse.js';
import { Policy, type PolicyFlags } from '../policy/policy.js';
import { displayName, readTextFile } from './text-file.js';

const MAX_MIB = 1; // what a ConfigMap holds

export async function loadPolicy(file: string | undefined, flags: PolicyFlags): Promise<Policy> {
  return new Policy(file ? parsePolicy(await readTextFile(file, MAX_MIB), displayName(file)) : undefined, flags);
}
