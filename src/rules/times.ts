import type { Json } from '../fields/json.js';

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

export function isTime(value: Json | undefined): value is string {
  return typeof value === 'string' && RFC_3339.test(value);
}
