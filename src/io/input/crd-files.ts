import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { DEFINES_NOTHING, kindsDefinedBy, schemasOf } from '../../engine/shape/definitions.js';
import type { KindSchema } from '../../engine/shape/openapi.js';
import type { Schemas } from '../../engine/shape/schema.js';
import { InputError } from '../../engine/text/input-error.js';
import { type ReadObserver, readRecords } from './records.js';
import { displayName } from './text-file.js';

/** A schema that is skipped would change verdicts in silence, so a broken record ends the run. */
const STRICT: ReadObserver = {
  problem(text) {
    throw new InputError(text);
  },
  bytes() {},
};

/** Like `kubectl -f`, it does not descend: kubebuilder keeps partial CRDs in a folder of patches. */
export async function filesAt(path: string): Promise<string[]> {
  const names = path === '-' ? undefined : await readdir(path).catch(() => undefined);
  const manifests = names?.filter((name) => /\.(ya?ml|json)(\.gz)?$/i.test(name)).sort();
  return manifests?.map((name) => join(path, name)) ?? [path];
}

/** The schemas in the files and folders of `--crds`. */
export async function loadSchemas(paths: readonly string[] = []): Promise<Schemas> {
  const format = { sort: 'manifests', read: kindsDefinedBy } as const;
  const kinds: KindSchema[] = [];
  for (const path of paths) {
    const before = kinds.length;
    for (const file of await filesAt(path)) {
      for await (const defined of readRecords(file, format, STRICT)) kinds.push(...defined);
    }
    if (kinds.length === before) throw new InputError(`--crds: ${displayName(path)} ${DEFINES_NOTHING}`);
  }
  return schemasOf(kinds);
}
