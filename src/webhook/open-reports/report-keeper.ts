import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { KubeConfig } from '@kubernetes/client-node';
import { LRUCache } from 'lru-cache';
import { Cases } from '../../engine/cases/cases.js';
import { equal, type JsonObject, textField } from '../../engine/fields/json.js';
import { withTextHidden } from '../../engine/findings/hide-text.js';
import type { Guard } from '../../engine/guard/guard.js';
import type { Policy } from '../../engine/policy/policy.js';
import { HOME_NAMESPACE } from '../../engine/policy/vocabulary.js';
import { explainApiError, statusOf, unlessGone } from '../../io/kube/api-error.js';
import { apply, bodyOf, CALL_TIMEOUT_MS, pages, request } from '../../io/kube/request.js';
import { type StoreApi, storeApi } from '../../io/store/store-api.js';
import { toStoredFinding } from '../../io/store/store-record.js';
import { readableRecord } from '../../io/store/store-resource.js';
import type { Complain } from '../sinks/log.js';
import type { Metrics } from '../sinks/metrics.js';
import { openReport, REPORTS_API_VERSION } from './open-report.js';

const PAUSE_MS = 5000;
/** The pause is also this many times what reading took, so that a full store costs a replica a twentieth of its time. */
const PAUSE_FACTOR = 20;
const WRITES_A_PASS = 100;
const BETWEEN_WRITES_MS = 200;
/** As in a namespace that is gone, whose findings are not. */
const AFTER_REFUSAL_MS = 5 * 60_000;

const collectionOf = (namespace: string | undefined): string =>
  `/apis/${REPORTS_API_VERSION}/${namespace ? `namespaces/${encodeURIComponent(namespace)}/` : ''}${namespace === '' ? 'cluster' : ''}reports`;

/** Keeps a Report for each namespace with open cases. It follows from the store and the policy, so replicas agree. */
export class ReportKeeper {
  private readonly config: KubeConfig;
  private readonly store: StoreApi;
  private readonly name: string;
  private readonly metrics: Metrics;
  private readonly complain: Complain;
  private readonly refused = new LRUCache<string, true>({ max: 10_000, ttl: AFTER_REFUSAL_MS });
  /** The policy of the last pass, while that pass was whole and the store has not changed since. */
  private settledUnder: Policy | undefined;
  private isWatching = false;

  constructor(config: KubeConfig, storeNamespace: string, metrics: Metrics, complain: Complain) {
    this.config = config;
    this.store = storeApi(config, storeNamespace);
    this.name = storeNamespace === HOME_NAMESPACE ? 'patchguard' : `patchguard-${storeNamespace}`;
    this.metrics = metrics;
    this.complain = complain;
  }

  async keep(guard: Pick<Guard, 'policy'>): Promise<never> {
    for (;;) {
      const { policy } = guard;
      const readingMs = this.settledUnder === policy || policy.isIncomplete ? 0 : await this.pass(policy);
      await sleep(Math.max(PAUSE_MS, PAUSE_FACTOR * readingMs), undefined, { ref: false });
    }
  }

  private async pass(policy: Policy): Promise<number> {
    try {
      const start = performance.now();
      const existing = await this.existing();
      this.settledUnder = policy;
      const wanted = await this.wanted(policy);
      const readingMs = performance.now() - start;
      const due = [...new Set([...wanted.keys(), ...existing.keys()])].filter((namespace) => {
        const want = wanted.get(namespace);
        const is = existing.get(namespace);
        return (
          !this.refused.has(namespace) && !(equal(want?.results, is?.results) && equal(want?.summary, is?.summary))
        );
      });
      // The longest unwritten go first, so that busy namespaces cannot take every turn.
      const age = (namespace: string): number =>
        Number(textField(existing.get(namespace)?.metadata, 'resourceVersion'));
      if (due.length > WRITES_A_PASS) this.settledUnder = undefined;
      for (const namespace of due.sort((a, b) => age(a) - age(b)).slice(0, WRITES_A_PASS))
        await this.write(namespace, wanted.get(namespace));
      return Math.min(readingMs, CALL_TIMEOUT_MS);
    } catch (error) {
      this.settledUnder = undefined;
      const why =
        statusOf(error) === 404
          ? 'a CRD of openreports.io, or that of the store, is missing'
          : 'the API server refuses or is out of reach';
      this.complain(`the Reports are not kept: ${why}`, { cause: explainApiError(error) });
      return 0;
    }
  }

  private async existing(): Promise<Map<string, JsonObject>> {
    const found = new Map<string, JsonObject>();
    for (const scope of [undefined, ''])
      for await (const { items } of pages(
        this.config,
        `${collectionOf(scope)}?fieldSelector=metadata.name=${this.name}`,
        100,
      ))
        for (const item of items) found.set(textField(item.metadata, 'namespace'), item);
    return found;
  }

  private async wanted(policy: Policy): Promise<Map<string, JsonObject>> {
    const byNamespace = new Map<string, Cases>();
    let version = '';
    for await (const { items, resourceVersion } of this.store.list('whole')) {
      version = resourceVersion;
      for (const record of items.flatMap((item) => readableRecord(item) ?? [])) {
        const { namespace } = record.finding.object;
        const cases = byNamespace.get(namespace) ?? new Cases(policy);
        byNamespace.set(namespace, cases);
        cases.add(withTextHidden(toStoredFinding(record)));
        await nextTurn(); // for reviews
      }
    }
    void this.awaitChange(version);
    const open = [...byNamespace].map(
      ([namespace, cases]) => [namespace, cases.all().filter(({ isOpen }) => isOpen)] as const,
    );
    return new Map(
      open.flatMap(([namespace, cases]) =>
        cases.length > 0 ? [[namespace, openReport(this.name, namespace, cases)]] : [],
      ),
    );
  }

  /** A watch also ends by itself every few minutes, which puts right a Report that someone has edited. */
  private async awaitChange(version: string): Promise<void> {
    if (this.isWatching) return;
    this.isWatching = true;
    try {
      for await (const _change of this.store.watch(version)) break;
    } catch {
      // The next pass reports what is wrong.
    }
    this.isWatching = false;
    this.settledUnder = undefined;
  }

  private async write(namespace: string, report: JsonObject | undefined): Promise<void> {
    const remove = { send: { method: 'DELETE', body: '{}' }, timeoutMs: CALL_TIMEOUT_MS } as const;
    try {
      if (report) await apply(this.config, collectionOf(namespace), report);
      else
        await bodyOf(await request(this.config, `${collectionOf(namespace)}/${this.name}`, remove)).catch(unlessGone);
      this.metrics.reportWrites.inc({ outcome: 'ok' });
    } catch (error) {
      this.metrics.reportWrites.inc({ outcome: 'failed' });
      if (![403, 404, 422].includes(statusOf(error) ?? 0)) throw error;
      this.refused.set(namespace, true);
      this.complain('a Report was refused', { namespace, cause: explainApiError(error) });
    }
    await sleep(BETWEEN_WRITES_MS, undefined, { ref: false });
  }
}
