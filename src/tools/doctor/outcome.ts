import { explainApiError, statusOf } from '../../io/kube/api-error.js';

export interface Outcome {
  readonly status: 'ok' | 'note' | 'failed' | 'unknown';
  readonly text: string;
  /** What to do about it, a line each. */
  readonly fixes: readonly string[];
}

export interface Check extends Outcome {
  readonly name: string;
}

export const ok = (text: string): Outcome => ({ status: 'ok', text, fixes: [] });
export const note = (text: string, ...fixes: string[]): Outcome => ({ status: 'note', text, fixes });
export const failed = (text: string, ...fixes: [string, ...string[]]): Outcome => ({ status: 'failed', text, fixes });
export const unknown = (why: string, ...fixes: string[]): Outcome => ({
  status: 'unknown',
  text: `not checked: ${why}`,
  fixes,
});

export const REINSTALL = 'Run `helm upgrade` or apply install.yaml again.';

/** A call that failed says nothing of the install, either way. */
export function prevented(error: unknown): Outcome {
  const why = explainApiError(error);
  const byRbac = statusOf(error) === 403 && / cannot \w+ resource /.test(why);
  return byRbac ? unknown(why, 'Run doctor as a user whom RBAC allows this.') : unknown(why);
}

export async function check(name: string, make: () => Outcome | Promise<Outcome>): Promise<Check> {
  return { name, ...(await Promise.resolve().then(make).catch(prevented)) };
}
