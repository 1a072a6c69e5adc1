/** A mistake in what the user gave us. Its message is the whole report: no stack, and no values from the input. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Why JSON.parse failed, less the piece of input that V8 quotes, which may be a secret. */
export function jsonProblem(error: unknown): string {
  const message = messageOf(error);
  if (/end of JSON input|^Unterminated string/.test(message)) return 'it ends too early';
  const position = / in JSON at position (\d+)| after JSON at position (\d+)/.exec(message);
  return position ? `unexpected text at character ${Number(position[1] ?? position[2]) + 1}` : 'unexpected text';
}

/** A no-break space looks like a space, and YAML does not take it for one. */
export function pastedSpaceHint(text: string): string {
  return text.includes('\u00a0') ? ' (the text holds no-break spaces: replace them with plain ones)' : '';
}
