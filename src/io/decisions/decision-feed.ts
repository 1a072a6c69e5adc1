import { setTimeout as sleep } from 'node:timers/promises';
import { type JsonObject, textField } from '../../engine/fields/json.js';
import { type PolicyDecision, readDecision } from '../../engine/policy/decisions.js';
import { explainApiError, statusOf } from '../kube/api-error.js';
import type { DecisionApi } from './decision-api.js';

export interface FeedListener {
  /** All decisions, after each listing and change. */
  changed(decisions: ReadonlyMap<string, PolicyDecision>): void;
  failed(cause: string, hasLastGood: boolean): void;
}

const PAUSE_MS = { least: 500, most: 16_000 };
/** How long a start waits for the first listing. */
const FIRST_LOAD_MS = 10_000;

/** Follows the Policy objects of a namespace, off the request path. A failure leaves what was there. */
export class DecisionFeed {
  private readonly api: DecisionApi;
  private readonly listener: FeedListener;
  private decisions: Map<string, PolicyDecision> | undefined;

  constructor(api: DecisionApi, listener: FeedListener) {
    this.api = api;
    this.listener = listener;
  }

  /** Resolves after the first listing, or when that is overdue. */
  start(): Promise<void> {
    return new Promise((ready) => {
      setTimeout(ready, FIRST_LOAD_MS).unref();
      const keepFollowing = async (): Promise<never> => {
        for (let pause = PAUSE_MS.least; ; pause = Math.min(2 * pause, PAUSE_MS.most)) {
          const start = Date.now();
          await this.follow(ready).catch((error: unknown) => {
            // With no CRD there can be no decision. Later, a 404 may only be an API server that is starting.
            if (statusOf(error) === 404 && !this.decisions) this.publish(new Map(), ready);
            this.listener.failed(explainApiError(error), this.decisions !== undefined);
          });
          // Only a watch that lasted shows a healthy server. Chance keeps replicas from coming back at once.
          if (Date.now() - start > PAUSE_MS.most) pause = PAUSE_MS.least;
          await sleep(pause * (1 - Math.random() / 4), undefined, { ref: false });
        }
      };
      void keepFollowing();
    });
  }

  private async follow(ready: () => void): Promise<void> {
    const decisions = new Map<string, PolicyDecision>();
    const note = (object: JsonObject) => decisions.set(textField(object.metadata, 'name'), readDecision(object));
    let version = '';
    for await (const { items, resourceVersion } of this.api.list()) {
      items.forEach(note);
      version = resourceVersion;
    }
    this.publish(decisions, ready);
    for await (const { isDeleted, object } of this.api.watch(version)) {
      if (isDeleted) decisions.delete(textField(object.metadata, 'name'));
      else note(object);
      this.listener.changed(decisions);
    }
  }

  private publish(decisions: Map<string, PolicyDecision>, ready: () => void): void {
    this.decisions = decisions;
    this.listener.changed(decisions);
    ready();
  }
}
