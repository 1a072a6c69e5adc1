// The schema of the Policy CRD, from the one that replicas check decisions with.
import { stringify } from 'yaml';
import { z } from 'zod';
import { decisionSchema } from '../dist/engine/policy/schema.js';

function structural(_key, node) {
  if (typeof node?.type !== 'string') return node;
  const { $schema, additionalProperties, default: _default, pattern, ...kept } = node;
  // To prune a misspelt selector would widen its entry. Kept, it makes the replicas pass the decision over.
  return node.type === 'object' ? { ...kept, 'x-kubernetes-preserve-unknown-fields': true } : kept;
}

export function policyCrdSchema() {
  const schema = JSON.parse(JSON.stringify(z.toJSONSchema(decisionSchema, { io: 'input' }), structural));
  return `# Written by \`npm run render\`.\n${stringify(schema, { version: '1.1', lineWidth: 0 })}`;
}
