import { stringify } from 'yaml';
import { policyJsonSchema } from '../engine/policy/schema.js';
import { loadPolicy } from '../io/input/policy-file.js';
import type { PolicySource } from './flags.js';

export async function printPolicy(flags: PolicySource & { readonly schema?: boolean }): Promise<void> {
  if (flags.schema) {
    console.log(JSON.stringify(policyJsonSchema(), undefined, 2));
    return;
  }
  const { data } = await loadPolicy(flags.policy, flags);
  // Helm and kubectl read YAML 1.1, where a bare `off` is false.
  process.stdout.write(stringify(data, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 120 }));
}
