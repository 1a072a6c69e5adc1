/** A bigint stands for an integer that a number would round. */
export type Json = string | number | bigint | boolean | null | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

export type Container = JsonObject | Json[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isContainer(value: unknown): value is Container {
  return typeof value === 'object' && value !== null;
}

/** Null reads as absent. Own keys only, since objects hold keys such as `__proto__` and `constructor`. */
export function field(value: Json | undefined, key: string): Json | undefined {
  return isObject(value) && Object.hasOwn(value, key) ? (value[key] ?? undefined) : undefined;
}

export function textField(value: Json | undefined, key: string): string {
  const found = field(value, key);
  return typeof found === 'string' ? found : '';
}

export function objectField(value: Json | undefined, key: string): JsonObject {
  const found = field(value, key);
  return isObject(found) ? found : {};
}

export function listField(value: Json | undefined, key: string): Json[] {
  const found = field(value, key);
  return Array.isArray(found) ? found : [];
}

export function without(object: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

/** Several times quicker than `util.isDeepStrictEqual`, and every write pays for it. */
export function equal(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length) return false;
    for (let at = 0; at < a.length; at++) if (!equal(a[at], b[at])) return false;
    return true;
  }
  if (!isObject(a) || !isObject(b)) return false;
  let unmatched = Object.keys(b).length;
  for (const key in a) {
    // What `b` inherits is a function, and equals no JSON value, except for `__proto__`.
    if (!equal(a[key], b[key]) || (key === '__proto__' && !Object.hasOwn(b, key))) return false;
    unmatched--;
  }
  return unmatched === 0;
}

/** Go's zero values, which a typed client writes or leaves out as its struct tags dictate. */
export function isZero(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isObject(value) ? Object.values(value).every(isZero) : !value;
}

export function someScalar(value: Json | undefined, test: (scalar: Json | undefined) => boolean): boolean {
  return isContainer(value) ? Object.values(value).some((inner) => someScalar(inner, test)) : test(value);
}

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

export function isTime(value: Json | undefined): value is string {
  return typeof value === 'string' && RFC_3339.test(value);
}
