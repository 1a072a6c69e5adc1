import type { FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import { Guard } from '../guard/guard.js';
import { loadPolicy } from '../input/policy-file.js';
import { loadAndWatch } from '../input/watch.js';
import { Policy } from '../policy/policy.js';
import { AdmissionServer } from '../server/admission-server.js';
import { probeServer } from '../server/probe-server.js';
import { nextSignal, shutDown } from '../server/shutdown.js';
import { createLog } from '../sinks/log.js';
import { Metrics } from '../sinks/metrics.js';
import { Output } from '../sinks/output.js';
import { Recorder } from '../sinks/recorder.js';
import { InputError, messageOf } from '../text/input-error.js';
import type { ServeFlags } from './flags.js';
import { CertificateSupply } from './serve-certificates.js';
import { connect } from './serve-cluster.js';

/** A wrong policy stops start-up. Later it is reported, and the last good one stays. */
async function guardUnderPolicy(flags: ServeFlags, metrics: Metrics, log: Logger): Promise<Guard> {
  const guard = new Guard(new Policy());
  const load = async (): Promise<void> => {
    guard.policy = await loadPolicy(flags.policy, flags);
    metrics.policyValid.set(1);
    log.info({ mode: guard.policy.data.mode, file: flags.policy }, 'policy loaded');
  };
  await loadAndWatch(flags.policy ? [flags.policy] : [], load, (error) => {
    metrics.policyValid.set(0);
    metrics.reloadFailures.inc({ what: 'policy' });
    log.error({ cause: messageOf(error) }, 'the last good policy stays in force');
  });
  return guard;
}

function listen(app: Pick<FastifyInstance, 'listen'>, host: string, port: number, flag: string): Promise<string> {
  return app.listen({ host, port }).catch((error: unknown) => {
    throw new InputError(`cannot listen (${messageOf(error)}); choose another --host or ${flag}`);
  });
}

export async function serve(flags: ServeFlags): Promise<never> {
  const stopped = nextSignal();
  const stderr = new Output(process.stderr);
  const log = createLog(stderr);
  const metrics = new Metrics();
  const guard = await guardUnderPolicy(flags, metrics, log);
  const { eventsApi, store } = await connect(flags);
  const recorder = new Recorder({ log, metrics, auditLog: flags.auditLog, eventsApi });
  const server = new AdmissionServer({ guard, recorder, metrics, requireClientCertificate: Boolean(flags.clientCa) });
  const certificates = new CertificateSupply(server, flags, metrics, log);

  const probes = probeServer(metrics, () => {
    if (server.draining) return 'shutting down';
    return server.app.server.listening && certificates.isValid ? undefined : 'no valid certificate';
  });
  const start = async (): Promise<NodeJS.Signals> => {
    const metricsUrl = await listen(probes, flags.host, flags.metricsPort, '--metrics-port');
    await certificates.start(store);
    const url = await listen(server.app, flags.host, flags.port, '--port');
    log.info({ url, metricsUrl, events: eventsApi !== undefined }, 'ready');
    return stopped;
  };

  const signal = await Promise.race([stopped, start()]);
  log.info({ signal }, 'shutting down');
  await shutDown(server, signal === 'SIGTERM' ? flags.shutdownDelay : 0, () =>
    recorder.close().then(() => stderr.flush()),
  );
  process.exit(0);
}
