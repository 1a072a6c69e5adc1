import { z } from 'zod';
import { isObject, type Json, type JsonObject, textField } from '../../engine/fields/json.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { FINDING_SCHEMA } from '../../engine/findings/finding.js';
import { SEVERITIES } from '../../engine/policy/vocabulary.js';
import { InputError } from '../../engine/text/input-error.js';
import { parseInstant } from '../../engine/text/instant.js';
import { type ReadObserver, readRecords } from './records.js';

const text = z.string().default('');
const texts = z.array(z.string()).default([]);
const findingSchema = z.object({
  id: z.string().min(1),
  time: z.string().refine((time) => !Number.isNaN(parseInstant(time))),
  rule: z.string().min(1),
  severity: z.enum(SEVERITIES),
  reason: text,
  doubt: z.string().optional(),
  bug: z.string().optional(),
  dropsOwn: z.boolean().optional(),
  action: z.enum(['logged', 'denied', 'repaired']).default('logged'),
  wouldDeny: z.boolean().optional(),
  cluster: z.string().optional(),
  mode: z.string().optional(),
  stage: z.string().optional(),
  writes: z.int().min(1).optional(),
  firstTime: z.string().optional(),
  landed: z.int().min(0).optional(),
  denied: z.int().min(0).optional(),
  repaired: z.int().min(0).optional(),
  otherIds: z.array(z.string()).optional(),
  user: text,
  manager: text,
  pod: z.string().optional(),
  subresource: text,
  object: z.object({ apiVersion: text, kind: text, namespace: text, name: text, uid: text, resourceVersion: text }),
  paths: texts,
  omittedPaths: z.number().optional(),
  owners: texts,
  sets: z.array(z.string()).optional(),
  message: text,
  hint: text,
  count: z.number().optional(),
  repeats: z.int().min(1).optional(),
  seconds: z.number().optional(),
  restore: z.array(z.object({ op: z.literal('add'), path: z.string(), value: z.custom<Json>() })).optional(),
  masked: z.array(z.object({ path: z.string(), value: z.custom<Json>(), index: z.int().min(0).optional() })).optional(),
  replacedBy: z.custom<JsonObject>(isObject).optional(),
  ownership: z.array(z.custom<JsonObject>(isObject)).optional(),
  order: z.record(z.string(), z.array(z.string())).optional(),
  textHidden: z.boolean().optional(),
  withheld: z.enum(['redacted', 'too-large', 'embedded', 'unserved']).optional(),
});

const stored = z.compile(findingSchema);

export function readFinding(record: Json): StoredFinding | undefined {
  const schema = textField(record, 'schema');
  if (!schema.startsWith('patchguard/')) return undefined;
  if (schema !== FINDING_SCHEMA)
    throw new InputError(`this version of patchguard reads only ${FINDING_SCHEMA} findings`);
  const { data, error } = stored.safeParse(record);
  if (error) throw new InputError(`a finding with a missing or wrong ${error.issues[0]?.path.join('.')}`);
  return Object.assign(data, { wouldDeny: data.wouldDeny ?? data.severity === 'error' });
}

/** A log agent may move a line's time and severity out to the entry around it, as Cloud Logging's does. */
function readWrapped(record: Json, wrapper?: Json): StoredFinding | undefined {
  if (!wrapper || !isObject(record)) return readFinding(record);
  const moved = { time: textField(wrapper, 'timestamp'), severity: textField(wrapper, 'severity').toLowerCase() };
  return readFinding({ ...moved, ...record });
}

const LOG = {
  isRecord: (value: Json) => textField(value, 'schema').startsWith('patchguard/'),
  // A line whose start was cut off still has its hint.
  trace: /patchguard\\*\/v\d|"hint\\*":/,
};

export function readFindings(file: string, observer: ReadObserver): AsyncGenerator<StoredFinding> {
  return readRecords(file, { sort: 'findings', log: LOG, read: readWrapped }, observer);
}
