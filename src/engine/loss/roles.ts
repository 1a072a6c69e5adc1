import { countLeaves } from '../fields/fields-v1.js';
import { without } from '../fields/json.js';
import type { Policy } from '../policy/policy.js';
import { LAST_APPLIED } from '../policy/vocabulary.js';
import { UNNAMED_USER } from '../write/update.js';
import type { Write } from '../write/write.js';

const firstWord = (name: string): string => /^[a-z0-9]*/.exec(name.toLowerCase())?.[0] ?? '';
const accountOf = (user: string): string => /^system:serviceaccount:[^:]*:(.*)/.exec(user)?.[1] ?? '';

/** Who the writer is, and what it is to the object's managers. docs/losses.md defines the words. */
export class Roles {
  private readonly write: Write;
  private readonly policy: Policy;
  private knownWords?: string[];
  private knownLeaves?: Map<string, number>;

  constructor(write: Write, policy: Policy) {
    this.write = write;
    this.policy = policy;
  }

  get writerIsPerson(): boolean {
    const { user } = this.write.update;
    const isNamed = user !== '' && user !== UNNAMED_USER && !user.startsWith('system:');
    return isNamed || this.policy.managers.interactive(this.write.writer.manager);
  }

  get appliesClientSide(): boolean {
    const applied = this.write.incoming.annotation(LAST_APPLIED);
    return applied !== undefined && applied !== this.write.stored.annotation(LAST_APPLIED);
  }

  /** The writer removes whatever has left its manifest. */
  get writerDeploys(): boolean {
    const { applies, manager } = this.write.writer;
    return applies || this.appliesClientSide || this.policy.managers.declarative(manager);
  }

  get writerIsAuthor(): boolean {
    const { manager } = this.write.writer;
    const leaves = this.leaves.get(manager) ?? 0;
    return leaves > 0 && leaves === Math.max(...this.leaves.values()) && !this.policy.managers.shared(manager);
  }

  /** Deletion, or a move to another cluster, is under way. */
  get inTeardown(): boolean {
    return this.write.terminating || this.bears('moving');
  }

  bears(marker: 'moving' | 'dryRun'): boolean {
    const { stored, incoming } = this.write;
    return this.policy.data.markers[marker].some(
      (key) => (stored.annotation(key) ?? incoming.annotation(key)) !== undefined,
    );
  }

  get writerIsKubernetes(): boolean {
    return this.policy.users.kubernetes(this.write.update.user);
  }

  /** Where two managers own as much, each is both author and guest: a tie is no evidence against a writer. */
  isGuest(manager: string): boolean {
    const leaves = this.leaves.get(manager) ?? 0;
    return [...this.leaves].some(([other, theirs]) => other !== manager && theirs >= leaves);
  }

  /** The manager's name starts with the same word as the writer's manager or service account. */
  isKin(name: string): boolean {
    const { update, writer } = this.write;
    this.knownWords ??= [writer.manager, accountOf(update.user)].filter((own) => this.tellsFamily(own)).map(firstWord);
    return this.tellsFamily(name) && this.knownWords.includes(firstWord(name));
  }

  isStranger(manager: string): boolean {
    return !this.isKin(manager) && !this.policy.managers.standIns(manager);
  }

  /** By the users' names alone, for two who share a manager name. */
  isKinUser(user: string): boolean {
    const [own = '', theirs = ''] = [this.write.update.user, user].map(accountOf);
    if (this.writerIsKubernetes && this.policy.users.kubernetes(user)) return true;
    return this.tellsFamily(own) && firstWord(own) === firstWord(theirs);
  }

  private tellsFamily(name: string): boolean {
    const { shared, manual } = this.policy.managers;
    return firstWord(name) !== '' && !shared(name) && !manual(name);
  }

  /** How much of the content, outside metadata and status, each manager owns. */
  private get leaves(): Map<string, number> {
    if (this.knownLeaves) return this.knownLeaves;
    const leaves = new Map<string, number>();
    for (const { manager, fields } of this.write.stored.entries) {
      const content = Object.values(without(fields, ['f:metadata', 'f:status']));
      leaves.set(
        manager,
        content.reduce<number>((sum, node) => sum + countLeaves(node), leaves.get(manager) ?? 0),
      );
    }
    this.knownLeaves = leaves;
    return leaves;
  }
}
