/** A mistake in what the user gave us. Its message is the whole report: no stack, and no values from the input. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A no-break space looks like a space, and YAML does not take it for one. */
export function pastedSpaceHint(text: string): string {
  return text.includes('\u00a0') ? ' (the text holds no-break spaces: replace them with plain ones)' : '';
}
