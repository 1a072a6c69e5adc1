import { field, type Json, listField, textField } from '../../engine/fields/json.js';
import { pathOf } from '../../io/kube/hook-path.js';

/** PEM allows text between its blocks. */
export const TRAILER = '# patchguard replicas take a token in the path.\n';
const QUIET_CHECKS = 3;

/**
 * Says when one webhook configuration may bear a token. A replica that knows no tokens would answer it with a 404.
 * Such a replica shows itself at each of its checks, by setting the CA bundle back to one without the trailer.
 */
export class HandOver {
  private readonly checkEveryMs: number;
  /** Checks are counted, and not time: during an API outage no replica can show itself. */
  private quiet = { generation: Number.NaN, checks: 0, lastAt: 0 };

  constructor(checkEveryMs: number) {
    this.checkEveryMs = checkEveryMs;
  }

  mayBearToken(configuration: Json, now: number): boolean {
    const generation = Number(field(field(configuration, 'metadata'), 'generation'));
    if (generation !== this.quiet.generation) this.quiet = { generation, checks: 0, lastAt: now };
    else if (now - this.quiet.lastAt >= this.checkEveryMs)
      this.quiet = { generation, checks: this.quiet.checks + 1, lastAt: now };
    return listField(configuration, 'webhooks').every((webhook) => {
      const bundle = Buffer.from(textField(field(webhook, 'clientConfig'), 'caBundle'), 'base64').toString();
      if (bundle === '') return true; // no replica has run yet
      return bundle.endsWith(TRAILER) && (pathOf(webhook)?.token !== '' || this.quiet.checks >= QUIET_CHECKS);
    });
  }
}
