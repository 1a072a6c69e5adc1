// A hook's path, `/validate/TOKEN`. Few may read a webhook configuration, so the token shows who is calling.
import { field, type Json, textField } from '../../engine/fields/json.js';

export type Stage = 'mutate' | 'validate';

export interface HookPath {
  readonly stage: Stage;
  /** Empty in a bare path, such as `/validate`. */
  readonly token: string;
}

export const hookPath = ({ stage, token }: HookPath): string => (token ? `/${stage}/${token}` : `/${stage}`);

/** Undefined for a path that names no hook. A query is passed over. */
export function readHookPath(path: string): HookPath | undefined {
  const [, stage, token = ''] = /^\/(mutate|validate)(?:\/([^?]*))?(?:\?|$)/.exec(path) ?? [];
  return stage === 'mutate' || stage === 'validate' ? { stage, token } : undefined;
}

/** What the API server calls for one webhook of a configuration. */
export function pathOf(webhook: Json): HookPath | undefined {
  const client = field(webhook, 'clientConfig');
  const url = textField(client, 'url');
  return readHookPath(URL.canParse(url) ? new URL(url).pathname : textField(field(client, 'service'), 'path'));
}

/** Under failurePolicy Fail, the API server's error quotes the URL that it could not call. */
export const withoutTokens = (text: string): string => text.replace(/\/(mutate|validate)\/[\w.-]{16,}/g, '/$1/TOKEN');
