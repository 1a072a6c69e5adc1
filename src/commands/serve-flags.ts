import { InvalidArgumentError, Option } from 'commander';
import type { PolicyFlags } from '../engine/policy/policy.js';
import { DAY, fromEnvironmentToo, namespaceName, policyOptions, trueOrFalse } from './flags.js';

export interface ServeFlags extends PolicyFlags {
  readonly policy?: string;
  readonly policies?: string;
  readonly clusterName?: string;
  readonly openReports?: boolean;
  readonly host: string;
  readonly port: number;
  readonly metricsPort: number;
  readonly certDir: string;
  readonly certSecret?: string;
  readonly certLifetime: number;
  readonly service?: { readonly namespace: string; readonly name: string };
  readonly validatingWebhook?: string;
  readonly mutatingWebhook?: string;
  readonly clientCa?: string;
  readonly auditLog?: string;
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly store?: string;
  readonly storeMaxRecords: number;
  readonly storeMaxBytes: number;
  readonly storeMaxAge: number;
  readonly storeWritesPerSecond: number;
  readonly shutdownDelay: number;
}

function numberFrom(min: number, max: number, whole = true): (text: string) => number {
  return (text) => {
    const value = (whole ? /^\d+$/ : /^\d+(\.\d+)?$/).test(text.trim()) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    // A Service called patchguard makes the kubelet set PATCHGUARD_PORT=tcp://...
    const hint = text.startsWith('tcp://') ? ' Kubernetes set this for a Service: use enableServiceLinks: false.' : '';
    throw new InvalidArgumentError(`It must be a ${whole ? 'whole ' : ''}number from ${min} to ${max}.${hint}`);
  };
}

function namespacedName(text: string): ServeFlags['service'] {
  const [, namespace, name] = /^([a-z0-9-]+)\/([a-z0-9-]+)$/.exec(text) ?? [];
  if (!namespace || !name) throw new InvalidArgumentError('It must be NAMESPACE/NAME.');
  return { namespace, name };
}

export function serveOptions(): Option[] {
  const port = numberFrom(0, 65_535);
  const own = [
    new Option('--host <address>', 'the address of both ports').default('127.0.0.1'),
    new Option('--port <port>', 'for /mutate and /validate, over TLS').argParser(port).default(8443),
    new Option('--metrics-port <port>', 'for /healthz, /readyz and /metrics').argParser(port).default(8080),
    new Option('--cert-dir <folder>', 'holds tls.crt and tls.key, which are made if missing').default('certs'),
    new Option('--cert-secret <name>', "keep certificates in this Secret of the Service's namespace instead"),
    new Option('--cert-lifetime <seconds>', 'of the certificates that it makes')
      .argParser(numberFrom(12, 3650 * DAY))
      .default(365 * DAY),
    new Option('--service <namespace/name>', 'the Service that its certificates name').argParser(namespacedName),
    new Option(
      '--validating-webhook <name>',
      'its configuration, for the guarded groups, the token, and the caBundle of --cert-secret',
    ),
    new Option('--mutating-webhook <name>', 'likewise, for the mutating configuration'),
    new Option('--client-ca <file>', 'answer only clients with a certificate from this CA'),
    new Option('--audit-log <file>', 'append findings to this file too'),
    new Option('--kubeconfig <file>', 'the cluster for schemas, Events, --store and --cert-secret, outside a Pod'),
    new Option('--context <name>', 'of --kubeconfig; default: its current one'),
    new Option('--store <namespace>', 'keep findings, with their lost values, in this namespace').argParser(
      namespaceName,
    ),
    new Option('--policies <namespace>', 'follow the decisions in this namespace').argParser(namespaceName),
    new Option('--cluster-name <name>', 'put this into each finding'),
    new Option('--open-reports [boolean]', "keep each namespace's open cases as an openreports.io Report")
      .preset('true')
      .argParser(trueOrFalse),
    new Option('--store-max-records <count>', 'how many records the store may hold')
      .argParser(numberFrom(10, 100_000))
      .default(5000),
    new Option('--store-max-bytes <bytes>', 'how large they may be together')
      .argParser(numberFrom(2 ** 20, 2 ** 30))
      .default(64 * 2 ** 20),
    new Option('--store-max-age <seconds>', 'how long a record outlives its latest write')
      .argParser(numberFrom(1, 3650 * DAY))
      .default(14 * DAY),
    new Option('--store-writes-per-second <count>', 'of this replica, deletions included')
      .argParser(numberFrom(1, 1000))
      .default(20),
    new Option('--shutdown-delay <seconds>', 'how long to keep answering after SIGTERM')
      .argParser(numberFrom(0, 600, false))
      .default(0),
  ];
  return [
    ...policyOptions(new Option('--policy <file>', 'a policy file, YAML or JSON')),
    ...own.map(fromEnvironmentToo),
  ];
}
