import { createHmac, randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { field, type Json, objectField } from '../../engine/fields/json.js';
import { parseExact, stringifyExact } from '../../engine/fields/json-text.js';
import { LAST_APPLIED } from '../../engine/policy/vocabulary.js';

/** The lines of the recordings. A Secret's values give way to hashes, which are equal where the values were. */
export async function* withoutSecrets(files: readonly string[]): AsyncGenerator<string> {
  const salt = randomUUID();
  const hashed = (value: Json): Json => value && createHmac('sha256', salt).update(String(value)).digest('base64');
  for (const file of files) {
    for await (const line of createInterface({ input: createReadStream(file) })) {
      const call = line.includes('"kind":"Secret"') ? parseExact(line) : undefined;
      for (const version of ['object', 'oldObject']) {
        const object = field(field(field(call, 'review'), 'request'), version);
        if (field(object, 'kind') !== 'Secret') continue;
        const data = objectField(object, 'data');
        const annotations = objectField(field(object, 'metadata'), 'annotations');
        for (const [key, value] of Object.entries(data)) data[key] = hashed(value);
        if (annotations[LAST_APPLIED]) annotations[LAST_APPLIED] = hashed(annotations[LAST_APPLIED]);
      }
      yield `${call ? stringifyExact(call) : line}\n`;
    }
  }
}
