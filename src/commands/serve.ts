import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeConfig } from '@kubernetes/client-node';
import type { Logger } from 'pino';
import { Guard } from '../engine/guard/guard.js';
import { Policy } from '../engine/policy/policy.js';
import { HOME_NAMESPACE } from '../engine/policy/vocabulary.js';
import { InputError, messageOf } from '../engine/text/input-error.js';
import type { DecisionApi } from '../io/decisions/decision-api.js';
import { isInPod } from '../io/kube/pod.js';
import { type SchemaApi, SchemaStore } from '../io/schemas/schema-store.js';
import type { StoreApi } from '../io/store/store-api.js';
import { HookTokens } from '../webhook/server/hook-tokens.js';
import { LivePolicy } from '../webhook/server/live-policy.js';
import { WebhookServer } from '../webhook/server/webhook-server.js';
import type { EventsApi } from '../webhook/sinks/events-api.js';
import { createLog, throttled } from '../webhook/sinks/log.js';
import { Metrics } from '../webhook/sinks/metrics.js';
import { openSinks } from '../webhook/sinks/open-sinks.js';
import { Output } from '../webhook/sinks/output.js';
import { Recorder } from '../webhook/sinks/recorder.js';
import { schemaReports } from '../webhook/sinks/schema-reports.js';
import { StoreQueue } from '../webhook/store/store-queue.js';
import type { StoreBounds } from '../webhook/store/store-writer.js';
import { CertificateSupply, type SupplyListener } from '../webhook/tls/certificate-supply.js';
import type { CertificateStore } from '../webhook/tls/secret-keeper.js';
import type { ServeFlags } from './serve-flags.js';
import { keepHeapSmall } from './small-heap.js';

/** For the logs and Events, once the server has closed. */
const FLUSH_MS = 5000;
/** The chart's grace period is the shutdown delay and 20 s. The rest is for saying what was not stored. */
const STORE_FLUSH_MS = 17_000;
const LAST_WORDS_MS = 1000;

/** What `serve` uses of a cluster: only from inside a Pod or with --kubeconfig, never through ~/.kube/config. */
async function connect(flags: ServeFlags): Promise<{
  config?: KubeConfig;
  eventsApi?: EventsApi;
  store?: CertificateStore;
  schemaApi?: SchemaApi;
  decisionApi?: DecisionApi;
  findingStore?: { api: StoreApi; bounds: StoreBounds };
  tokens?: HookTokens;
}> {
  const { kubeconfig, certSecret, service, validatingWebhook, mutatingWebhook } = flags;
  const inPod = isInPod();
  if (certSecret && !service) throw new InputError('--cert-secret needs --service, the name to certify');
  if (flags.openReports && !flags.store)
    throw new InputError('--open-reports needs --store, from which the reports are made');
  if (flags.context && !kubeconfig) throw new InputError('--context needs --kubeconfig');
  if (!kubeconfig && !inPod) {
    for (const [flag, value] of Object.entries({
      store: flags.store,
      policies: flags.policies,
      'cert-secret': certSecret,
    }))
      if (value) throw new InputError(`--${flag} needs a cluster: run in a Pod, or pass --kubeconfig`);
    return {};
  }
  // A server's live data is small, so with less room than this full collections come often enough to slow reviews.
  keepHeapSmall(50);
  // The client costs about 70 MiB and a second to load.
  const { loadKubeConfig, podKubeConfig } = await import('../io/kube/kubeconfig.js');
  const { eventsApi } = await import('../webhook/sinks/events-api.js');
  const { certificateStore } = await import('../webhook/tls/certificate-store.js');
  const { schemaApi } = await import('../io/schemas/schema-api.js');
  const { storeApi } = await import('../io/store/store-api.js');
  const { decisionApi } = await import('../io/decisions/decision-api.js');
  const config = kubeconfig ? loadKubeConfig(flags) : podKubeConfig();
  const bounds = {
    records: flags.storeMaxRecords,
    bytes: flags.storeMaxBytes,
    ageSeconds: flags.storeMaxAge,
    writesPerSecond: flags.storeWritesPerSecond,
  };
  const tokens = new HookTokens();
  const sawTokens = (inUse: readonly string[]): void => tokens.note(inUse, Date.now());
  const secret = certSecret && service && { ...flags, namespace: service.namespace, secret: certSecret };
  return {
    config,
    eventsApi: eventsApi(config),
    store: secret ? certificateStore(config, secret, sawTokens) : undefined,
    schemaApi: schemaApi(config, flags, sawTokens),
    tokens: validatingWebhook || mutatingWebhook ? tokens : undefined,
    decisionApi: flags.policies ? decisionApi(config, flags.policies) : undefined,
    findingStore: flags.store ? { api: storeApi(config, flags.store), bounds } : undefined,
  };
}

/** The rest of the command that a denial names. With no store it needs the log, and with no --policies it only prints. */
function allowFlags({ store, policies }: ServeFlags): string {
  return [
    store ? store !== HOME_NAMESPACE && ` --store ${store}` : ' LOG_FILE',
    policies && policies !== (store ?? HOME_NAMESPACE) && ` --policies ${policies}`,
    policies && ' --for 1h --apply',
  ]
    .filter(Boolean)
    .join('');
}

function certificateReports(metrics: Metrics, log: Logger): SupplyListener {
  const complain = throttled(log);
  return {
    loaded(expires) {
      metrics.certificateExpiry.set(expires / 1000);
      log.info({ expires: new Date(expires) }, 'certificate loaded');
    },
    failed(error, hasLastGood) {
      metrics.reloadFailures.inc({ what: 'certificate' });
      const message = hasLastGood ? 'the last good certificate stays in use' : 'no certificate yet';
      complain(message, { cause: messageOf(error) });
    },
  };
}

export async function serve(flags: ServeFlags): Promise<never> {
  const stopped = new Promise<NodeJS.Signals>((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
  const stderr = new Output(process.stderr);
  const log = createLog(stderr);
  const metrics = new Metrics();
  const guard = Object.assign(new Guard(new Policy()), {
    install: { cluster: flags.clusterName, allowFlags: allowFlags(flags) },
  });
  const policy = new LivePolicy(guard, flags, metrics, log);
  await policy.followFile();
  const { config, eventsApi, store, schemaApi, decisionApi, findingStore, tokens } = await connect(flags);
  const schemas = schemaApi && new SchemaStore(schemaApi, schemaReports(metrics, log));
  if (schemas) guard.schemas = schemas;
  const complain = throttled(log);
  const storeQueue =
    findingStore &&
    new StoreQueue(findingStore.api, findingStore.bounds, metrics, complain, (loss) =>
      guard.learnOfLoss(loss, Date.now()),
    );
  const recorder = new Recorder(
    openSinks({ auditLog: flags.auditLog, eventsApi, storeQueue }, metrics, complain),
    metrics,
    complain,
  );
  const server = new WebhookServer({
    guard,
    recorder,
    metrics,
    certificates: new CertificateSupply({ ...flags, store }, certificateReports(metrics, log)),
    loaded: Promise.all([schemas?.start(), decisionApi && policy.followDecisions(decisionApi)]),
    requireClientCertificate: Boolean(flags.clientCa),
    tokens,
  });

  if (config && flags.store && flags.openReports) {
    const { ReportKeeper } = await import('../webhook/open-reports/report-keeper.js');
    void new ReportKeeper(config, flags.store, metrics, complain).keep(guard);
  }

  // A signal must also end a start that still waits for its certificate or schemas.
  const started = server.start(flags).then((urls) => log.info({ ...urls, events: eventsApi !== undefined }, 'ready'));
  const signal = await Promise.race([stopped, started.then(() => stopped)]);
  log.info({ signal }, 'shutting down');
  const delaySeconds = signal === 'SIGTERM' ? flags.shutdownDelay : 0;
  const timeIsUp = sleep(signal === 'SIGTERM' ? delaySeconds * 1000 + STORE_FLUSH_MS : FLUSH_MS);
  void storeQueue?.flush();
  await server.close(delaySeconds);
  await Promise.race([recorder.close(), sleep(FLUSH_MS)]);
  await Promise.race([storeQueue?.flush(), timeIsUp]);
  const unstored = storeQueue?.giveUp();
  if (unstored) log.error({ findings: unstored }, 'findings were not stored before shutdown');
  await Promise.race([stderr.flush(), sleep(LAST_WORDS_MS)]);
  process.exit(0);
}
