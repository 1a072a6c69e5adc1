// A controller of one object, run as controller-runtime runs it.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { createInterface } from 'node:readline';
import { until } from './processes.js';

/** controller-runtime starts at 5 ms too, and goes on to 1,000 s. */
const [FIRST_DELAY_MS, LONGEST_DELAY_MS] = [5, 1000];
const [LIFETIME_MS, MAX_PASSES] = [300_000, 1000];

async function watch(cluster, { apiVersion, plural }, { namespace, name }, signal, onObject) {
  const { token } = JSON.parse(readFileSync(cluster.kubeconfig, 'utf8')).users[0].user;
  const request = get({
    host: '127.0.0.1',
    port: cluster.port,
    path: `/apis/${apiVersion}/namespaces/${namespace}/${plural}?watch=true&fieldSelector=metadata.name=${name}`,
    headers: { authorization: `Bearer ${token}` },
    ca: cluster.ca,
    signal,
  });
  const [response] = await once(request, 'response');
  if (response.statusCode !== 200) throw new Error(`the watch got a ${response.statusCode}`);
  request.on('error', () => {}); // it ends by being aborted
  createInterface({ input: response })
    .on('line', (line) => onObject(JSON.parse(line).object))
    .on('error', () => {});
}

/**
 * Calls `reconcile` with a copy of the cached object after each event, and again with back-off while the response
 * that it returns is an error. Events that come during a pass fold into one more pass.
 */
export async function startReconciler(cluster, kind, object, reconcile) {
  const stopping = new AbortController();
  const passes = [];
  let [cached, queued, working, retry, failures] = [undefined, false, undefined, undefined, 0];

  async function work() {
    while (queued && !stopping.signal.aborted && passes.length < MAX_PASSES) {
      queued = false;
      const { code } = await reconcile(structuredClone(cached)).catch((error) => ({ code: error.code }));
      passes.push(code);
      clearTimeout(retry);
      failures = code === 200 ? 0 : failures + 1;
      if (failures > 0) retry = setTimeout(enqueue, Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), LONGEST_DELAY_MS));
    }
  }
  function enqueue() {
    queued = true;
    working ??= work().finally(() => {
      working = undefined;
    });
  }
  async function stop() {
    stopping.abort();
    await working;
    clearTimeout(retry);
  }

  setTimeout(stop, LIFETIME_MS).unref();
  await watch(cluster, kind, (await object.read()).metadata, stopping.signal, (seen) => {
    cached = seen;
    enqueue();
  });

  return {
    /** The status code of each pass so far. */
    passes,
    stop,
    /** Resolves with the object once its latest version is reconciled and nothing is left to start another pass. */
    atRest: () =>
      until(
        async () => {
          const before = passes.length;
          const live = await object.read();
          const idle = !queued && !working && failures === 0 && passes.length === before;
          return idle && live.metadata.resourceVersion === cached?.metadata.resourceVersion && live;
        },
        undefined,
        30,
      ),
  };
}
