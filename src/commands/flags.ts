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

export const DAY = 86_400;

export function trueOrFalse(text: string): boolean {
  if (/^(true|1|yes)$/i.test(text)) return true;
  if (/^(false|0|no|)$/i.test(text)) return false;
  throw new InvalidArgumentError('It must be true or false.');
}

export function namespaceName(text: string): string {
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

export function fromEnvironmentToo(option: Option): Option {
  return option.env(`PATCHGUARD_${option.name().toUpperCase().replaceAll('-', '_')}`);
}

export function policyOptions(policy = policyOption()): Option[] {
  const dryRun = new Option('--dry-run [boolean]', 'never deny or patch, whatever the policy says');
  return [modeOption(), dryRun.preset('true').argParser(trueOrFalse), policy].map(fromEnvironmentToo);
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
