import { AdmissionregistrationV1Api, type Configuration, CoreV1Api } from '@kubernetes/client-node';
import { explainApiError, statusOf, unlessGone } from '../kube/api-error.js';
import type { CertificateStore } from './secret-keeper.js';

export interface StoreNames {
  readonly namespace: string;
  readonly secret: string;
  readonly validatingWebhook?: string;
  readonly mutatingWebhook?: string;
}

interface WebhookConfiguration {
  metadata?: { resourceVersion?: string };
  webhooks?: { clientConfig: { caBundle?: string } }[];
}

const encode = (text: string): string => Buffer.from(text).toString('base64');
const decode = (base64: string): string => Buffer.from(base64, 'base64').toString();
const mapValues = (data: Record<string, string>, convert: (value: string) => string): Record<string, string> =>
  Object.fromEntries(Object.entries(data).map(([key, value]) => [key, convert(value)]));

/** With this in a patch, the API server answers 409 if someone else wrote first. */
const unchangedSince = (version: string | undefined) => ({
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

/** A JSON Patch touches the CA bundles alone, where a typed update would drop fields that this client does not know. */
async function setBundles(
  name: string | undefined,
  bundle: string,
  read: (name: string) => Promise<WebhookConfiguration>,
  patch: (name: string, body: object[]) => Promise<unknown>,
): Promise<void> {
  if (!name) return;
  // A configuration may be not yet applied, or deleted in an emergency.
  const found = await read(name).catch(unlessGone);
  const operations = (found?.webhooks ?? []).flatMap(({ clientConfig }, at) =>
    clientConfig.caBundle === bundle ? [] : { op: 'add', path: `/webhooks/${at}/clientConfig/caBundle`, value: bundle },
  );
  if (operations.length > 0) await patch(name, [unchangedSince(found?.metadata?.resourceVersion), ...operations]);
}

export function certificateStore(configuration: Configuration, names: StoreNames): CertificateStore {
  const core = new CoreV1Api(configuration);
  const admission = new AdmissionregistrationV1Api(configuration);
  const secret = { namespace: names.namespace, name: names.secret };
  const label = `the Secret ${names.namespace}/${names.secret}`;
  return {
    async read() {
      const { data = {}, metadata } = await core.readNamespacedSecret(secret).catch((error: unknown) => {
        throw new Error(`cannot read ${label}, which the install creates empty: ${explainApiError(error)}`);
      });
      return { data: mapValues(data, decode), version: metadata?.resourceVersion ?? '' };
    },
    write(data, version) {
      const body = [unchangedSince(version), { op: 'add', path: '/data', value: mapValues(data, encode) }];
      return wins(`write ${label}`, () => core.patchNamespacedSecret({ ...secret, body }));
    },
    publish: (bundle) =>
      wins('set the caBundle of the webhook configurations', async () => {
        await setBundles(
          names.validatingWebhook,
          encode(bundle),
          (name) => admission.readValidatingWebhookConfiguration({ name }),
          (name, body) => admission.patchValidatingWebhookConfiguration({ name, body }),
        );
        await setBundles(
          names.mutatingWebhook,
          encode(bundle),
          (name) => admission.readMutatingWebhookConfiguration({ name }),
          (name, body) => admission.patchMutatingWebhookConfiguration({ name, body }),
        );
      }),
  };
}
