import { hostname } from 'node:os';
import { type Configuration, EventsV1Api, V1MicroTime } from '@kubernetes/client-node';
import { type Finding, sentence } from '../findings/finding.js';
import { clip } from '../text/phrases.js';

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

export function eventsApi(configuration: Configuration): EventsApi {
  const api = new EventsV1Api(configuration);
  return {
    create({ name, finding, count, lastSeen }) {
      return api.createNamespacedEvent({
        namespace: namespaceOf(finding),
        body: {
          metadata: { name, annotations: { 'patchguard.io/finding': finding.id } },
          type: 'Warning',
          reason: pascalCase(finding.rule),
          action: pascalCase(finding.action),
          note: clip(sentence(finding), NOTE_BYTES),
          regarding: finding.object,
          eventTime: new V1MicroTime(finding.time),
          series: count > 1 ? { count, lastObservedTime: new V1MicroTime(lastSeen) } : undefined,
          reportingController: 'patchguard.io/webhook',
          reportingInstance: clip(hostname(), 128),
        },
      });
    },
    extend({ name, finding, count, lastSeen }) {
      const value = { count, lastObservedTime: new V1MicroTime(lastSeen).toISOString() };
      return api.patchNamespacedEvent({
        name,
        namespace: namespaceOf(finding),
        body: [{ op: 'add', path: '/series', value }],
      });
    },
  };
}
