/** NaN unless the text is an ISO date and time with its zone: without one, it would depend on where it is read. */
export function parseInstant(text: string): number {
  return /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]* ?(Z|[+-]\d\d:?\d\d)$/i.test(text) ? Date.parse(text) : Number.NaN;
}
