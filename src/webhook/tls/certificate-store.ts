import type { KubeConfig } from '@kubernetes/client-node';
import { field, type JsonObject, listField, objectField, textField } from '../../engine/fields/json.js';
import { explainApiError, statusOf, unlessGone } from '../../io/kube/api-error.js';
import { hookPath, type Stage } from '../../io/kube/hook-path.js';
import { HOOKS } from '../../io/kube/hooks.js';
import { bodyOf, CALL_TIMEOUT_MS, parseAnswer, request } from '../../io/kube/request.js';
import { HandOver, TRAILER } from './hand-over.js';
import { scheduleFor } from './rotation.js';
import type { CertificateStore, Publication } from './secret-keeper.js';

export interface StoreOptions {
  readonly namespace: string;
  readonly secret: string;
  readonly validatingWebhook?: string;
  readonly mutatingWebhook?: string;
  /** In seconds. */
  readonly certLifetime: number;
}

const encode = (text: string): string => Buffer.from(text).toString('base64');
const decode = (base64: string): string => Buffer.from(base64, 'base64').toString();
const mapValues = (data: Readonly<JsonObject>, convert: (value: string) => string): Record<string, string> =>
  Object.fromEntries(Object.entries(data).map(([key, value]) => [key, convert(String(value))]));

/** With this in a patch, the API server answers 409 if someone else wrote first. */
const unchangedSince = (version: string) => ({
  op: 'replace',
  path: '/metadata/resourceVersion',
  value: version,
});

/** False where another replica wrote first. Any other failure is thrown, named after what was being done. */
async function wins(doing: string, call: () => Promise<unknown>): Promise<boolean> {
  try {
    await call();
    return true;
  } catch (error) {
    if (statusOf(error) === 409) return false;
    throw new Error(`cannot ${doing}: ${explainApiError(error)}`);
  }
}

/** `sawTokens` is told of each token before the API server is. */
export function certificateStore(
  config: KubeConfig,
  options: StoreOptions,
  sawTokens: (tokens: readonly string[]) => void,
): CertificateStore {
  const call = async (path: string, patch?: readonly object[]): Promise<JsonObject> =>
    parseAnswer(
      await bodyOf(await request(config, path, { patch: patch && JSON.stringify(patch), timeoutMs: CALL_TIMEOUT_MS })),
    );
  const secret = `/api/v1/namespaces/${options.namespace}/secrets/${encodeURIComponent(options.secret)}`;
  const label = `the Secret ${options.namespace}/${options.secret}`;

  const { checkEveryMs } = scheduleFor(options.certLifetime);
  const handOvers = { mutate: new HandOver(checkEveryMs), validate: new HandOver(checkEveryMs) };

  /** It touches the CA bundles and paths alone. A configuration may be not yet applied, or deleted in an emergency. */
  async function publishTo(stage: Stage, name: string | undefined, wanted: Publication, now: number): Promise<void> {
    if (!name) return;
    const path = `/apis/admissionregistration.k8s.io/v1/${HOOKS[stage]}webhookconfigurations/${encodeURIComponent(name)}`;
    const found = await call(path).catch(unlessGone);
    if (!found) return;
    const token = handOvers[stage].mayBearToken(found, now) ? wanted.token : '';
    sawTokens([token, wanted.token, wanted.nextToken ?? wanted.token]);
    const operations = listField(found, 'webhooks').flatMap((webhook, at) => {
      const client = field(webhook, 'clientConfig');
      const service = field(client, 'service');
      const set = (pointer: string, current: string, value: string) =>
        current === value ? [] : [{ op: 'add', path: `/webhooks/${at}/clientConfig/${pointer}`, value }];
      return [
        ...set('caBundle', textField(client, 'caBundle'), encode(wanted.caBundle + TRAILER)),
        ...(service ? set('service/path', textField(service, 'path'), hookPath({ stage, token })) : []),
      ];
    });
    if (operations.length > 0)
      await call(path, [unchangedSince(textField(found.metadata, 'resourceVersion')), ...operations]);
  }

  return {
    async read() {
      const found = await call(secret).catch((error: unknown) => {
        throw new Error(`cannot read ${label}, which the install creates empty: ${explainApiError(error)}`);
      });
      return {
        data: mapValues(objectField(found, 'data'), decode),
        version: textField(found.metadata, 'resourceVersion'),
      };
    },
    write: (data, version) =>
      wins(`write ${label}`, () =>
        call(secret, [unchangedSince(version), { op: 'add', path: '/data', value: mapValues(data, encode) }]),
      ),
    publish: (wanted, now) =>
      wins('set the caBundle and path of the webhook configurations', async () => {
        await publishTo('validate', options.validatingWebhook, wanted, now);
        await publishTo('mutate', options.mutatingWebhook, wanted, now);
      }),
  };
}
