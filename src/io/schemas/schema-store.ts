import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Json } from '../../engine/fields/json.js';
import { splitApiVersion } from '../../engine/shape/api-version.js';
import { compileDocument } from '../../engine/shape/openapi.js';
import type { Schema, Schemas } from '../../engine/shape/schema.js';
import { inLanes } from '../../engine/text/collections.js';
import { explainApiError } from '../kube/api-error.js';

export interface SchemaApi {
  /** `all` too where nothing says which groups are guarded. */
  guardedGroups(): Promise<ReadonlySet<string> | 'all'>;
  /** For each apiVersion the URL of its document, which holds a hash of the content. */
  index(): Promise<ReadonlyMap<string, string>>;
  /** The answer's `url` is that of the content that came. */
  document(url: string): Promise<{ url: string; text: string }>;
}

export interface SchemaListener {
  /** After each look at the index. `missing` are the guarded apiVersions with no schemas at all. */
  refreshed(state: { readonly kinds: number; readonly missing: readonly string[] }): void;
  failed(cause: string, hasLastGood: boolean): void;
}

interface Entry {
  kinds?: ReadonlyMap<string, Schema>;
  url?: string;
  bytes: number;
  /** How many indexes in a row have left it out. */
  absences: number;
  isLoading?: boolean;
  failure?: { readonly url: string; readonly count: number; readonly retryAt: number };
}

const REFRESH_MS = 3000;
const FIRST_RETRY_MS = 500;
const MAX_BACKOFF_MS = 60_000;
/** How long a start waits for the API server to answer, and for one that answers to deliver everything. */
const FIRST_ANSWER_MS = 5000;
const FIRST_LOAD_MS = 30_000;
/** An API server that has just started lists no CRDs for a moment. */
const ABSENCES_TO_FORGET = 3;
/** More than one, so that an aggregated API that hangs does not hold up the rest. */
const LANES = 2;
const MAX_GROUP_VERSIONS = 2000;
/** Of all documents together, without paths and descriptions. Their schemas take about as much memory. */
const MAX_TOTAL_MIB = 64;

/** Reviews get a turn after each kind. */
async function kindsIn(document: string, apiVersion: string): Promise<Map<string, Schema>> {
  const kinds = new Map<string, Schema>();
  for (const found of compileDocument(JSON.parse(document) as Json)) {
    // A document also describes other groups' kinds that it refers to, such as Scale.
    if (found.apiVersion === apiVersion) kinds.set(found.kind, found.schema);
    await nextTurn();
  }
  return kinds;
}

/** The schemas of a cluster's guarded groups, kept up to date off the request path. */
export class SchemaStore implements Schemas {
  private readonly api: SchemaApi;
  private readonly listener: SchemaListener;
  private readonly entries = new Map<string, Entry>();
  private groups: ReadonlySet<string> | 'all' = 'all';
  private hasIndex = false;

  constructor(api: SchemaApi, listener: SchemaListener) {
    this.api = api;
    this.listener = listener;
  }

  of(apiVersion: string, kind: string): Schema | undefined {
    return this.entries.get(apiVersion)?.kinds?.get(kind);
  }

  /** Resolves after the first load, or when that is overdue. It keeps refreshing, but keeps no process alive. */
  start(): Promise<void> {
    const impatientUntil = Date.now() + FIRST_ANSWER_MS;
    return new Promise((ready) => {
      setTimeout(() => this.hasIndex || ready(), FIRST_ANSWER_MS).unref();
      setTimeout(ready, FIRST_LOAD_MS).unref();
      const keepRefreshing = async (): Promise<never> => {
        for (let isLoaded = false; ; ) {
          // After the first, none waits for the last: one document that hangs must not hold up the others' changes.
          if (isLoaded) void this.refresh(Date.now());
          else await this.refresh(Date.now());
          isLoaded = this.hasIndex;
          if (isLoaded) ready();
          const isFirst = !this.hasIndex && Date.now() < impatientUntil;
          await sleep(isFirst ? FIRST_RETRY_MS : REFRESH_MS, undefined, { ref: false });
        }
      };
      void keepRefreshing();
    });
  }

  /** Reads the index, and the documents that changed. A failure is reported, and leaves what was there. */
  async refresh(now: number): Promise<void> {
    const wanted = await this.wanted();
    if (!wanted) return;
    for (const [apiVersion, entry] of this.entries) {
      entry.absences = wanted.has(apiVersion) ? 0 : entry.absences + 1;
      if (entry.absences >= ABSENCES_TO_FORGET) this.entries.delete(apiVersion);
    }
    const documents = [...wanted].slice(0, MAX_GROUP_VERSIONS);
    await inLanes(LANES, documents, ([apiVersion, url]) => this.load(apiVersion, url, now));
    this.listener.refreshed({
      kinds: this.total((entry) => entry.kinds?.size ?? 0),
      missing: [...wanted.keys()].filter((apiVersion) => !this.entries.get(apiVersion)?.kinds),
    });
  }

  private async wanted(): Promise<Map<string, string> | undefined> {
    try {
      const [index, groups] = await Promise.all([this.api.index(), this.api.guardedGroups().catch(() => this.groups)]);
      this.groups = groups;
      this.hasIndex = true;
      return new Map([...index].filter(([version]) => groups === 'all' || groups.has(splitApiVersion(version).group)));
    } catch (error) {
      this.listener.failed(`cannot read /openapi/v3: ${explainApiError(error)}`, this.hasIndex);
      return undefined;
    }
  }

  private async load(apiVersion: string, url: string, now: number): Promise<void> {
    const entry = this.entries.get(apiVersion) ?? { bytes: 0, absences: 0 };
    this.entries.set(apiVersion, entry);
    const failure = entry.failure?.url === url ? entry.failure : undefined;
    if (entry.url === url || entry.isLoading || (failure && now < failure.retryAt)) return;
    entry.isLoading = true;
    try {
      const document = await this.api.document(url);
      const bytes = document.text.length;
      if (this.total((each) => each.bytes) - entry.bytes + bytes > MAX_TOTAL_MIB * 2 ** 20) {
        throw new Error(`all documents together are over the limit of ${MAX_TOTAL_MIB} MiB`);
      }
      const kinds = await kindsIn(document.text, apiVersion);
      Object.assign(entry, { kinds, url: document.url, bytes, failure: undefined });
    } catch (error) {
      const count = failure?.count ?? 0;
      entry.failure = { url, count: count + 1, retryAt: now + Math.min(REFRESH_MS * 2 ** count, MAX_BACKOFF_MS) };
      this.listener.failed(`cannot load ${apiVersion}: ${explainApiError(error)}`, entry.kinds !== undefined);
    }
    entry.isLoading = false;
  }

  private total(measure: (entry: Entry) => number): number {
    return [...this.entries.values()].reduce((sum, entry) => sum + measure(entry), 0);
  }
}
