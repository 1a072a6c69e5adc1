import type { KubeConfig } from '@kubernetes/client-node';
import { field, type JsonObject, listField, objectField, textField } from '../../engine/fields/json.js';
import { explainApiError, statusOf, unlessGone } from '../../io/kube/api-error.js';
import { bodyOf, CALL_TIMEOUT_MS, parseAnswer, request } from '../../io/kube/request.js';
import type { CertificateStore } from './secret-keeper.js';

export interface StoreNames {
  readonly namespace: string;
  readonly secret: string;
  readonly validatingWebhook?: string;
  readonly mutatingWebhook?: string;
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

export function certificateStore(config: KubeConfig, names: StoreNames): CertificateStore {
  const call = async (path: string, patch?: readonly object[]): Promise<JsonObject> =>
    parseAnswer(
      await bodyOf(await request(config, path, { patch: patch && JSON.stringify(patch), timeoutMs: CALL_TIMEOUT_MS })),
    );
  const secret = `/api/v1/namespaces/${names.namespace}/secrets/${encodeURIComponent(names.secret)}`;
  const label = `the Secret ${names.namespace}/${names.secret}`;

  /** It touches the CA bundles alone. A configuration may be not yet applied, or deleted in an emergency. */
  async function setBundles(sort: string, name: string | undefined, value: string): Promise<void> {
    if (!name) return;
    const path = `/apis/admissionregistration.k8s.io/v1/${sort}webhookconfigurations/${encodeURIComponent(name)}`;
    const found = await call(path).catch(unlessGone);
    const operations = listField(found, 'webhooks').flatMap((webhook, at) =>
      field(field(webhook, 'clientConfig'), 'caBundle') === value
        ? []
        : { op: 'add', path: `/webhooks/${at}/clientConfig/caBundle`, value },
    );
    if (operations.length > 0)
      await call(path, [unchangedSince(textField(found?.metadata, 'resourceVersion')), ...operations]);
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
    publish: (bundle) =>
      wins('set the caBundle of the webhook configurations', async () => {
        await setBundles('validating', names.validatingWebhook, encode(bundle));
        await setBundles('mutating', names.mutatingWebhook, encode(bundle));
      }),
  };
}
