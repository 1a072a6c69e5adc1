import { type Json, listField, textField } from '../../engine/fields/json.js';
import { flagIn } from './binaries.js';

const TIMEOUT_MS = 5000;
const encode = (text: string): string => Buffer.from(text).toString('base64');
const decode = (base64: string): string => Buffer.from(base64, 'base64').toString();

/**
 * The storage of a test's API server, through etcd's JSON gateway. What is put there before the API server starts is
 * in force from its first request, and takes no credentials: envtest keeps its own in memory.
 */
export class Etcd {
  readonly url: string;
  private readonly prefix: string;

  constructor(apiServerArgs: readonly string[]) {
    this.url = flagIn(apiServerArgs, 'etcd-servers')?.split(',')[0]?.replace(/\/$/, '') ?? '';
    this.prefix = `/${flagIn(apiServerArgs, 'etcd-prefix') ?? 'registry'}/`.replace(/\/+/g, '/');
  }

  async get(key: string): Promise<{ text: string; revision: string } | undefined> {
    const [found] = listField(await this.call('range', { key: encode(this.prefix + key) }), 'kvs');
    return found ? { text: decode(textField(found, 'value')), revision: textField(found, 'mod_revision') } : undefined;
  }

  /** `folder` ends in a slash, and `0` is the character after that. */
  async keysUnder(folder: string): Promise<string[]> {
    const start = this.prefix + folder;
    const range = { key: encode(start), range_end: encode(start.replace(/\/$/, '0')), keys_only: true };
    const found = listField(await this.call('range', range), 'kvs');
    return found.map((each) => decode(textField(each, 'key')).slice(this.prefix.length));
  }

  /** With no text it deletes the key, and with a revision it acts only if that is still the key's. Returns whether it did. */
  async put(key: string, text: string | undefined, revision?: string): Promise<boolean> {
    const encoded = encode(this.prefix + key);
    const compare = revision ? [{ key: encoded, target: 'MOD', mod_revision: revision }] : [];
    const change =
      text === undefined
        ? { request_delete_range: { key: encoded } }
        : { request_put: { key: encoded, value: encode(text) } };
    const answer = await this.call('txn', { compare, success: [change] });
    return (answer as { succeeded?: boolean }).succeeded === true;
  }

  private async call(verb: string, body: object): Promise<Json> {
    if (!/^http:\/\/(localhost|127[\d.]+|\[::1\]):\d+$/.test(this.url))
      throw new Error('--etcd-servers is not plain HTTP on loopback');
    const options = { method: 'POST', body: JSON.stringify(body), signal: AbortSignal.timeout(TIMEOUT_MS) };
    const response = await fetch(`${this.url}/v3/kv/${verb}`, options);
    if (!response.ok) throw new Error(`etcd answered ${response.status}`);
    return (await response.json()) as Json;
  }
}
