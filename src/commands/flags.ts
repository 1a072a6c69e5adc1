import { InvalidArgumentError, Option } from 'commander';
import type { Filters } from '../engine/findings/filters.js';
import type { PolicyFlags } from '../engine/policy/policy.js';
import { HOME_NAMESPACE, MODES } from '../engine/policy/vocabulary.js';
import { parseInstant } from '../engine/text/instant.js';

export interface PolicySource extends PolicyFlags {
  readonly policy?: readonly string[];
}

export interface SchemaSource {
  readonly crds?: readonly string[];
}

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

export interface ClusterFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
}

/** Where findings are read from, and which of them. */
export interface SourceFlags extends ClusterFlags, Filters {
  readonly store: string;
  readonly showValues?: boolean;
}

/** Where the policy is that says which cases are answered. */
export interface CaseFlags extends SourceFlags, Pick<PolicySource, 'policy'> {
  readonly policies?: string;
}

const DAY = 86_400;

function numberFrom(min: number, max: number, whole = true): (text: string) => number {
  return (text) => {
    const value = (whole ? /^\d+$/ : /^\d+(\.\d+)?$/).test(text.trim()) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    // A Service called patchguard makes the kubelet set PATCHGUARD_PORT=tcp://...
    const hint = text.startsWith('tcp://') ? ' Kubernetes set this for a Service: use enableServiceLinks: false.' : '';
    throw new InvalidArgumentError(`It must be a ${whole ? 'whole ' : ''}number from ${min} to ${max}.${hint}`);
  };
}

function trueOrFalse(text: string): boolean {
  if (/^(true|1|yes)$/i.test(text)) return true;
  if (/^(false|0|no|)$/i.test(text)) return false;
  throw new InvalidArgumentError('It must be true or false.');
}

function namespacedName(text: string): ServeFlags['service'] {
  const [, namespace, name] = /^([a-z0-9-]+)\/([a-z0-9-]+)$/.exec(text) ?? [];
  if (!namespace || !name) throw new InvalidArgumentError('It must be NAMESPACE/NAME.');
  return { namespace, name };
}

function namespaceName(text: string): string {
  if (/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(text)) return text;
  throw new InvalidArgumentError('It must be the name of a namespace.');
}

const SECONDS_IN: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: DAY };

function secondsIn(text: string): number | undefined {
  if (!/^(\d+[smhd])+$/.test(text.trim())) return undefined;
  const parts = [...text.matchAll(/(\d+)(\D)/g)];
  return parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (SECONDS_IN[unit] ?? 0), 0);
}

function duration(text: string): number {
  const seconds = secondsIn(text);
  if (seconds && seconds <= 3650 * DAY) return seconds;
  throw new InvalidArgumentError('It must be a duration such as 90m or 7d, of up to ten years.');
}

function ageOrInstant(text: string): number {
  const seconds = secondsIn(text);
  const since = seconds === undefined ? parseInstant(text.trim()) : Date.now() - seconds * 1000;
  if (Number.isNaN(since))
    throw new InvalidArgumentError(
      'It must be an age such as 90m or 7d, or a time with its zone, such as 2026-01-01T10:00:00Z.',
    );
  return since;
}

const modeOption = (): Option => new Option('--mode <mode>', "replaces the policy's top-level mode").choices(MODES);
export const repeatable = (flags: string, description: string): Option =>
  new Option(flags, `${description}; repeat for more`).argParser((text, texts: string[] = []) => [...texts, text]);
export const policyOption = (): Option =>
  repeatable('--policy <path>', 'a policy file, or a file or folder of Policy manifests');
export const outputOption = (...choices: string[]): Option =>
  new Option('--output <format>', 'the form of the output').choices(choices).default(choices[0]);
export const showValuesOption = (): Option => new Option('--show-values', 'show lost text, which may hold credentials');
export const policiesOption = (): Option =>
  new Option('--policies <namespace>', 'where the decisions are').argParser(namespaceName);
export const failOnOption = (): Option =>
  new Option('--fail-on <severity>', 'what makes it exit 1').choices(['error', 'warning', 'never']);

function fromEnvironmentToo(option: Option): Option {
  return option.env(`PATCHGUARD_${option.name().toUpperCase().replaceAll('-', '_')}`);
}

export function policyOptions(policy = policyOption()): Option[] {
  const dryRun = new Option('--dry-run [boolean]', 'never deny or patch, whatever the policy says');
  return [modeOption(), dryRun.preset('true').argParser(trueOrFalse), policy].map(fromEnvironmentToo);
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

export function verdictOptions(): Option[] {
  return [
    modeOption(),
    policyOption(),
    repeatable('--crds <path>', 'a file or folder of CRDs, for their schemas'),
    outputOption('table', 'jsonl'),
    showValuesOption(),
    failOnOption().default('error'),
  ];
}

export function clusterOptions(): Option[] {
  return [
    new Option('--kubeconfig <file>', 'default: as kubectl finds it'),
    new Option('--context <name>', 'default: the current one'),
  ];
}

export function objectOptions(): Option[] {
  return [
    new Option('-n, --namespace <pattern>', "only these objects' namespace"),
    new Option('--kind <pattern>', 'only this kind'),
    new Option('--name <pattern>', 'only objects of this name'),
    new Option('--user <pattern>', 'only writes of this user'),
  ];
}

function storeOptions(): Option[] {
  const store = new Option('--store <namespace>', 'with no file, read the findings kept here');
  return [store.argParser(namespaceName).default(HOME_NAMESPACE), ...clusterOptions()];
}

export function sourceOptions(): Option[] {
  return [
    new Option('--id <id>', 'only this finding'),
    new Option('--case <id>', 'only the findings of this case'),
    ...objectOptions(),
    new Option('--rule <pattern>', 'only this rule'),
    new Option('--since <age|time>', 'only findings since then, as in 2h').argParser(ageOrInstant),
    ...storeOptions(),
  ];
}

export function caseOptions(): Option[] {
  return [...sourceOptions(), policiesOption().default(undefined, 'beside the store'), policyOption()];
}

export function answerOptions(): Option[] {
  return [
    repeatable('--path <path>', "this path, in place of the case's own"),
    new Option('--for <duration>', 'let it expire after this long, as in 1h').argParser(duration),
    new Option('--reason <text>', 'why, for the next reader'),
    new Option('--apply', 'put it in force, in place of printing it'),
    ...caseOptions(),
  ];
}
