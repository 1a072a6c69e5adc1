import { hostname } from 'node:os';
import type { KubeConfig } from '@kubernetes/client-node';
import { type Finding, sentence } from '../../engine/findings/finding.js';
import { clip } from '../../engine/text/phrases.js';
import { bodyOf, CALL_TIMEOUT_MS, type Call, request } from '../../io/kube/request.js';

export interface Occurrence {
  /** The Event's name. */
  readonly name: string;
  readonly finding: Finding;
  readonly count: number;
  readonly lastSeen: string;
}

export interface EventsApi {
  create(occurrence: Occurrence): Promise<unknown>;
  /** Raises the count of an Event that exists. */
  extend(occurrence: Occurrence): Promise<unknown>;
}

const NOTE_BYTES = 1024;

const pascalCase = (words: string): string =>
  words.replace(/(?:^|-)(\w)/g, (_all, letter: string) => letter.toUpperCase());
const namespaceOf = ({ object }: Finding): string => object.namespace || 'default';

/** Events take their times in microseconds. */
const microTime = (time: string): string => time.replace('Z', '000Z');

export function eventsApi(config: KubeConfig): EventsApi {
  const send = async (finding: Finding, path: string, call: Omit<Call, 'timeoutMs'>): Promise<string> => {
    const events = `/apis/events.k8s.io/v1/namespaces/${encodeURIComponent(namespaceOf(finding))}/events`;
    return bodyOf(await request(config, events + path, { ...call, timeoutMs: CALL_TIMEOUT_MS }));
  };
  return {
    create({ name, finding, count, lastSeen }) {
      const body = JSON.stringify({
        metadata: { name, annotations: { 'patchguard.io/finding': finding.id } },
        type: 'Warning',
        reason: pascalCase(finding.rule),
        action: pascalCase(finding.action),
        note: clip(sentence(finding), NOTE_BYTES),
        regarding: finding.object,
        eventTime: microTime(finding.time),
        series: count > 1 ? { count, lastObservedTime: microTime(lastSeen) } : undefined,
        reportingController: 'patchguard.io/webhook',
        reportingInstance: clip(hostname(), 128),
      });
      return send(finding, '', { send: { method: 'POST', body } });
    },
    extend({ name, finding, count, lastSeen }) {
      const value = { count, lastObservedTime: microTime(lastSeen) };
      return send(finding, `/${name}`, { patch: JSON.stringify([{ op: 'add', path: '/series', value }]) });
    },
  };
}
