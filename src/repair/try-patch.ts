import jsonPatch from 'fast-json-patch';
import { isContainer, type Json, type JsonObject } from '../fields/json.js';
import type { PatchOperation } from '../findings/finding.js';

/** Copies the maps and lists on the way to `pointer`, so that the library's edits reach neither object nor patch. */
function copyAlong(root: JsonObject, pointer: string, copies: Set<Json>): void {
  let holder = root;
  for (const key of pointer.split('/').slice(1, -1).map(jsonPatch.unescapePathComponent)) {
    const child = Object.hasOwn(holder, key) ? holder[key] : undefined;
    if (!isContainer(child)) return;
    const copy = copies.has(child) ? child : Array.isArray(child) ? [...child] : { ...child };
    copies.add(copy);
    holder[key] = copy;
    holder = copy as JsonObject;
  }
}

/** The patched object, or undefined if the patch does not apply. The library refuses paths through `__proto__`. */
export function tryPatch(target: JsonObject, patch: readonly PatchOperation[]): JsonObject | undefined {
  const result = { ...target };
  const copies = new Set<Json>();
  try {
    for (const operation of patch) {
      copyAlong(result, operation.path, copies);
      jsonPatch.applyOperation(result, operation, true);
    }
    return result;
  } catch {
    return undefined; // its error quotes the whole object, so it must reach no log
  }
}
