import { closeSync, openSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { field, type JsonObject, listField, objectField, textField } from '../../engine/fields/json.js';
import type { PatchOperation } from '../../engine/fields/json-patch.js';
import { kindsDefinedBy } from '../../engine/shape/definitions.js';
import type { KindSchema } from '../../engine/shape/openapi.js';
import { messageOf } from '../../engine/text/input-error.js';
import { CleanUps } from './clean-ups.js';
import { Etcd } from './etcd.js';
import { API_SERVER_USER, configurationOf, keyOf, STAGES, type Stage } from './hooks.js';
import { keepUprooted, plantInDefinition, plantInObject, uproot } from './plants.js';

export interface Planting {
  /** Undefined for no plants at all. */
  readonly foreign: readonly string[] | undefined;
}

const ETCD_WAIT_MS = 10_000;
const ALL_STAGES = Object.keys(STAGES) as Stage[];

/** One API server of a suite: its hooks, its CRDs, and the file that its updates stream into. */
export class WatchedServer {
  readonly file: string;
  /** By the name of their CRD. */
  readonly kinds = new Map<string, KindSchema[]>();
  readonly problems = new Set<string>();
  readonly cleanUps = new CleanUps();
  updates = 0;
  planted = 0;
  private readonly etcd: Etcd;
  private readonly foreign: Planting['foreign'];
  private readonly descriptor: number;
  private readonly live = new Set<Stage>();
  /** The CRDs whose schemas have the planted field. */
  private readonly withField = new Set<string>();

  constructor(args: readonly string[], file: string, { foreign }: Planting) {
    this.etcd = new Etcd(args);
    this.foreign = foreign;
    this.file = file;
    this.descriptor = openSync(file, 'w');
  }

  get isLive(): boolean {
    return this.live.size === ALL_STAGES.length;
  }

  async register(url: string, ca: string): Promise<void> {
    for (const deadline = Date.now() + ETCD_WAIT_MS; ; await sleep(50)) {
      try {
        for (const stage of ALL_STAGES)
          await this.etcd.put(keyOf(stage), configurationOf(stage, url, ca, this.foreign !== undefined));
        return;
      } catch (error) {
        // Only a refused connection may be an etcd that is still starting.
        if (error instanceof TypeError && Date.now() < deadline) continue;
        this.problems.add(`the hooks could not be registered in its etcd: ${messageOf(error)}`);
        return;
      }
    }
  }

  /** The suite may have stopped etcd first, and then there is no telling. */
  async checkHooksRemain(): Promise<void> {
    const found = await Promise.all(ALL_STAGES.map((stage) => this.etcd.get(keyOf(stage)))).catch(() => []);
    if (this.isLive && found.some((each) => !each))
      this.problems.add('the suite deleted the hooks, so its later writes were not recorded');
  }

  /** `text` is the review as it came. Returns the patch that plants or uproots. */
  async review(stage: Stage, request: JsonObject, text: string): Promise<PatchOperation[]> {
    this.live.add(stage);
    if (textField(request.userInfo, 'username') === API_SERVER_USER || request.dryRun === true) return [];
    const { operation, object, oldObject, resource } = request;
    this.cleanUps.note(request);
    if (operation === 'UPDATE' || stage === 'validate') {
      writeFileSync(
        this.descriptor,
        `{"stage":"${stage}","at":"${new Date().toISOString()}","review":${text.trim()}}\n`,
      );
      if (stage === 'mutate') this.updates++;
    }
    if (textField(resource, 'resource') === 'customresourcedefinitions')
      return this.define(stage, objectField(request, 'object'));
    const group = textField(resource, 'group');
    const definition = `${textField(resource, 'resource')}.${textField(resource, 'group')}`;
    if (!this.foreign || stage !== 'mutate' || !group || !this.kinds.has(definition)) return [];
    if (operation === 'UPDATE') return keepUprooted(oldObject, object);
    if (operation === 'DELETE') return uproot(this.etcd, request).then(() => []);
    this.planted++;
    return plantInObject(object, this.withField.has(definition));
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private define(stage: Stage, definition: JsonObject): PatchOperation[] {
    const name = textField(definition.metadata, 'name');
    const spec = field(definition, 'spec');
    if (!spec) return [];
    if (stage === 'validate') this.kinds.set(name, kindsDefinedBy(definition));
    if (stage === 'validate' || !this.foreign?.includes(textField(spec, 'group'))) return [];
    const patch = plantInDefinition(definition);
    if (patch.length === listField(spec, 'versions').length) this.withField.add(name);
    return patch;
  }
}
