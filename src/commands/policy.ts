import { yamlText } from '../engine/fields/yaml-text.js';
import { policyJsonSchema } from '../engine/policy/schema.js';
import { loadPolicy } from '../io/input/policy-file.js';
import type { PolicySource } from './flags.js';

export async function printPolicy(flags: PolicySource & { readonly schema?: boolean }): Promise<void> {
  if (flags.schema) {
    console.log(JSON.stringify(policyJsonSchema(), undefined, 2));
    return;
  }
  const { data } = await loadPolicy(flags.policy, flags);
  process.stdout.write(yamlText(data));
}
