import { randomUUID } from 'node:crypto';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type JsonObject, textField } from '../../engine/fields/json.js';
import type { PatchOperation } from '../../engine/fields/json-patch.js';
import { messageOf } from '../../engine/text/input-error.js';
import type { Etcd } from './etcd.js';
import { API_SERVER_USER, configurationOf, keyOf, STAGES, type Stage } from './hooks.js';
import { Planter } from './planter.js';

export interface Planting {
  /** Undefined for no plants at all. */
  readonly foreign: readonly string[] | undefined;
}

const ETCD_WAIT_MS = 10_000;
const ALL_STAGES = Object.keys(STAGES) as Stage[];

/** One API server of a suite, however often it is started: its hooks, and the file that its writes stream into. */
export class WatchedServer {
  readonly etcd: Etcd;
  /** The secret part of its hooks' address. */
  readonly key = randomUUID();
  readonly file: string;
  readonly planter: Planter | undefined;
  readonly problems = new Set<string>();
  /** Why its latest start got no hooks. */
  whyUnregistered: string | undefined;
  updates = 0;
  private readonly id = randomUUID().slice(0, 8);
  private readonly descriptor: number;
  private readonly live = new Set<Stage>();

  constructor(etcd: Etcd, folder: string, { foreign }: Planting) {
    this.etcd = etcd;
    this.planter = foreign && new Planter(etcd, foreign, (error) => this.problems.add(messageOf(error)));
    this.file = join(folder, `${this.id}.jsonl`);
    this.descriptor = openSync(this.file, 'w');
  }

  get isLive(): boolean {
    return this.live.size === ALL_STAGES.length;
  }

  async register(origin: string, ca: string): Promise<void> {
    this.whyUnregistered = undefined;
    for (const deadline = Date.now() + ETCD_WAIT_MS; ; await sleep(50)) {
      try {
        for (const stage of ALL_STAGES)
          await this.etcd.put(keyOf(stage), configurationOf(stage, `${origin}/${this.key}`, ca, Boolean(this.planter)));
        return;
      } catch (error) {
        // Only a refused connection may be an etcd that is still starting.
        if (error instanceof TypeError && Date.now() < deadline) continue;
        this.whyUnregistered = `the hooks could not be registered in its etcd: ${messageOf(error)}`;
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
    if (request.operation === 'UPDATE' || stage === 'validate') {
      const head = JSON.stringify({ suite: this.id, stage, at: new Date() }).slice(0, -1);
      writeFileSync(this.descriptor, `${head},"review":${text.trim()}}\n`);
      if (stage === 'mutate') this.updates++;
    }
    return (stage === 'mutate' && this.planter?.patchFor(request)) || [];
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
