import { X509Certificate } from 'node:crypto';
import { type Json, listField, textField } from '../../engine/fields/json.js';
import type { Hook, Install } from '../../io/kube/hooks.js';
import { flagOf, readTheLog } from './install.js';
import { failed, note, type Outcome, ok, REINSTALL } from './outcome.js';

export function configured({ configuration, webhook }: Hook): Outcome {
  if (listField(webhook, 'rules').length === 0)
    return failed(`${configuration} has no rules, so it guards nothing`, 'Set the chart value webhook.groups.');
  return ok(`${configuration}, with failurePolicy ${textField(webhook, 'failurePolicy')}`);
}

export const noValidatingHook = (): Outcome => failed('it is missing', REINSTALL);

export function noMutatingHook(deployment: Json | undefined): Outcome {
  const expected = flagOf(deployment, 'mutating-webhook');
  if (expected) return failed(`${expected} is missing, though the Deployment names it`, REINSTALL);
  return note(
    'there is none, which gives up repair, the no-op patch, stale-write, conflict-burst, status-discarded, and losses that get a 422',
    'If that is not meant, set the chart value webhook.mutating=true.',
  );
}

function certificatesIn(base64: string): X509Certificate[] {
  const text = Buffer.from(base64, 'base64').toString();
  return (text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).flatMap((pem) => {
    try {
      return [new X509Certificate(pem)];
    } catch {
      return []; // the API server passes over it too
    }
  });
}

/** Says whether the certificate is to blame where a hook gave no answer. `served` reads tls.crt, in base64. */
export async function caBundle(
  install: Install,
  { webhook }: Hook,
  served: () => Promise<string | undefined>,
  now: number,
): Promise<Outcome> {
  const fix = `A running replica writes the caBundle, or cert-manager's cainjector does. See that no deploy tool resets it.`;
  const broken = (text: string): Outcome => failed(text, fix, readTheLog(install));
  const isValid = ({ validFrom, validTo }: X509Certificate): boolean =>
    Date.parse(validFrom) <= now && now < Date.parse(validTo);

  const authorities = certificatesIn(textField(webhook.clientConfig, 'caBundle'));
  if (authorities.length === 0) return broken('it holds no certificate');
  if (!authorities.some(isValid)) return broken('its certificates have expired, or are not valid yet');
  const secret = await served();
  if (secret === undefined) return note('it is in date, but there is no Secret to compare it with');
  const chain = certificatesIn(secret);
  if (!chain[0] || !isValid(chain[0])) return broken("the replicas' Secret holds no certificate that is valid now");
  const signs = (ca: X509Certificate): boolean => chain.some((each) => each.verify(ca.publicKey));
  return authorities.filter(isValid).some(signs)
    ? ok("it signs the certificate in the replicas' Secret")
    : broken("it does not sign the certificate in the replicas' Secret");
}
