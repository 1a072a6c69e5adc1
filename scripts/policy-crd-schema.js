// The schema of the Policy CRD, from the one that replicas check decisions with.
import { stringify } from 'yaml';
import { z } from 'zod';
import { decisionSchema } from '../dist/engine/policy/schema.js';

function structural(_key, node) {
  if (typeof node?.type !== 'string') return node;
  const { $schema, additionalProperties, default: _default, pattern, ...kept } = node;
  // To prune a selector that is misspelt or has no value would widen its entry. Kept, it has the decision passed over.
  return { ...kept, nullable: true, ...(node.type === 'object' && { 'x-kubernetes-preserve-unknown-fields': true }) };
}

export function policyCrdSchema() {
  const schema = JSON.parse(JSON.stringify(z.toJSONSchema(decisionSchema, { io: 'input' }), structural));
  return `# Written by \`npm run render\`.\n${stringify(schema, { version: '1.1', lineWidth: 0 })}`;
}
