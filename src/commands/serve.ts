import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { Guard } from '../guard/guard.js';
import { readPolicy } from '../input/policy-file.js';
import { loadAndWatch } from '../input/watch.js';
import { isInPod } from '../kube/pod.js';
import { Policy } from '../policy/policy.js';
import { type SchemaApi, SchemaStore } from '../schemas/schema-store.js';
import { WebhookServer } from '../server/webhook-server.js';
import type { EventsApi } from '../sinks/events-api.js';
import { createLog, throttled } from '../sinks/log.js';
import { Metrics } from '../sinks/metrics.js';
import { type Destinations, openSinks } from '../sinks/open-sinks.js';
import { Output } from '../sinks/output.js';
import { Recorder } from '../sinks/recorder.js';
import { schemaReports } from '../sinks/schema-reports.js';
import { InputError, messageOf } from '../text/input-error.js';
import { CertificateSupply, type SupplyListener } from '../tls/certificate-supply.js';
import type { CertificateStore } from '../tls/secret-keeper.js';
import type { ServeFlags } from './flags.js';
import { keepHeapSmall } from './small-heap.js';

/** With the chart's delay of 10 s and the server's last answers, this fits in a Pod's 30 s of grace. */
const FLUSH_MS = 5000;

/** A wrong policy stops start-up. Later it is reported, and the last good one stays. */
async function guardUnderPolicy(flags: ServeFlags, metrics: Metrics, log: Logger): Promise<Guard> {
  const guard = new Guard(new Policy());
  let isFirst = true;
  const load = async (): Promise<void> => {
    const { policy, gap } = await readPolicy(flags.policy, flags);
    // A file that was cut short, or whose template rendered nothing, must not switch enforcement off.
    if (gap && !isFirst) throw new InputError(`${gap}; to stop blocking, write mode: dry-run`);
    const stopsBlocking = guard.policy.data.mode !== 'dry-run' && policy.data.mode === 'dry-run';
    [guard.policy, isFirst] = [policy, false];
    metrics.policyValid.set(1);
    log[gap || stopsBlocking ? 'warn' : 'info'](
      { mode: policy.data.mode, file: flags.policy, cause: gap },
      'policy loaded',
    );
  };
  await loadAndWatch(flags.policy ? [flags.policy] : [], load, (error) => {
    metrics.policyValid.set(0);
    metrics.reloadFailures.inc({ what: 'policy' });
    log.error({ cause: messageOf(error) }, 'the last good policy stays in force');
  });
  return guard;
}

/** What `serve` uses of a cluster: only from inside a Pod or with --kubeconfig, never through ~/.kube/config. */
async function connect(flags: ServeFlags): Promise<{
  eventsApi?: EventsApi;
  store?: CertificateStore;
  schemaApi?: SchemaApi;
  findingStore?: Destinations['findingStore'];
}> {
  const { kubeconfig, certSecret, service, validatingWebhook, mutatingWebhook } = flags;
  const inPod = isInPod();
  if (certSecret && !service) throw new InputError('--cert-secret needs --service, the name to certify');
  if (flags.context && !kubeconfig) throw new InputError('--context needs --kubeconfig');
  if (!kubeconfig && !inPod) {
    if (flags.store) throw new InputError('--store needs a cluster: run in a Pod, or pass --kubeconfig');
    if (certSecret) throw new InputError('--cert-secret needs a cluster: run in a Pod, or pass --kubeconfig');
    return {};
  }
  // A server's live data is small, so with less room than this full collections come often enough to slow reviews.
  keepHeapSmall(50);
  // The client costs about 70 MiB and a second to load.
  const { clientConfiguration } = await import('../kube/connection.js');
  const { loadKubeConfig, podKubeConfig } = await import('../kube/kubeconfig.js');
  const { eventsApi } = await import('../sinks/events-api.js');
  const { certificateStore } = await import('../tls/certificate-store.js');
  const { schemaApi } = await import('../schemas/schema-api.js');
  const { storeApi } = await import('../store/store-api.js');
  const config = kubeconfig ? loadKubeConfig(flags) : podKubeConfig();
  const bounds = {
    records: flags.storeMaxRecords,
    bytes: flags.storeMaxBytes,
    ageSeconds: flags.storeMaxAge,
    writesPerSecond: flags.storeWritesPerSecond,
  };
  const configuration = clientConfiguration(config);
  const names = certSecret &&
    service && { namespace: service.namespace, secret: certSecret, validatingWebhook, mutatingWebhook };
  return {
    eventsApi: eventsApi(config),
    store: names ? certificateStore(configuration, names) : undefined,
    schemaApi: schemaApi(config, flags),
    findingStore: flags.store ? { api: storeApi(config, flags.store), bounds } : undefined,
  };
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
  const guard = await guardUnderPolicy(flags, metrics, log);
  const { eventsApi, store, schemaApi, findingStore } = await connect(flags);
  const schemas = schemaApi && new SchemaStore(schemaApi, schemaReports(metrics, log));
  if (schemas) guard.schemas = schemas;
  const complain = throttled(log);
  const recorder = new Recorder(
    openSinks({ auditLog: flags.auditLog, eventsApi, findingStore }, metrics, complain),
    metrics,
    complain,
  );
  const server = new WebhookServer({
    guard,
    recorder,
    metrics,
    certificates: new CertificateSupply({ ...flags, store }, certificateReports(metrics, log)),
    schemasLoaded: schemas?.start(),
    requireClientCertificate: Boolean(flags.clientCa),
  });

  // A signal must also end a start that still waits for its certificate or schemas.
  const started = server.start(flags).then((urls) => log.info({ ...urls, events: eventsApi !== undefined }, 'ready'));
  const signal = await Promise.race([stopped, started.then(() => stopped)]);
  log.info({ signal }, 'shutting down');
  await server.close(signal === 'SIGTERM' ? flags.shutdownDelay : 0);
  await Promise.race([recorder.close().then(() => stderr.flush()), sleep(FLUSH_MS)]);
  process.exit(0);
}
