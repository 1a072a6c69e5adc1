// Entries of a policy that name a kind or a path which the cluster does not have, and so do nothing.
import { isItem, type Path } from '../../engine/fields/path.js';
import { parsePath } from '../../engine/fields/path-parser.js';
import { anyGlob } from '../../engine/policy/patterns.js';
import type { DecisionSpec } from '../../engine/policy/schema.js';
import { apiVersionOf } from '../../engine/shape/api-version.js';
import { compileDocument, type KindSchema } from '../../engine/shape/openapi.js';
import type { Schema } from '../../engine/shape/schema.js';
import { once, unique } from '../../engine/text/collections.js';
import { listed } from '../../engine/text/phrases.js';
import type { ClusterView } from '../../io/kube/cluster-view.js';
import type { Resource } from '../../io/kube/discovery.js';

export type Lists = Pick<DecisionSpec, 'allow' | 'protect' | 'overrides'>;

/** An entry that fits more API versions than this is about no kind in particular. */
const MAX_VERSIONS = 20;
const METADATA = ['labels', 'annotations', 'finalizers', 'ownerReferences', 'managedFields'];

/** Where a schema says nothing, as of a string that may hold a document, anything may be there. */
function mayHave(schema: Schema, [step, ...rest]: Path): boolean {
  if (step === undefined || step === '**') return true;
  const inner = schema.items ?? schema.entries;
  if (inner) return mayHave(inner, rest);
  if (!schema.fields || schema.isOpen) return true;
  const fits = isItem(step) ? () => false : anyGlob([step]);
  return [...schema.fields].some(([name, field]) => fits(name) && mayHave(field, rest));
}

function kindMayHave(schema: Schema, path: Path): boolean {
  const [top, section = '*'] = path;
  if (top !== 'metadata') return mayHave(schema, path);
  return !isItem(section) && METADATA.some(anyGlob([section]));
}

/** Returns a function that says, a phrase each, what some lists name in vain. */
export async function idleEntries(view: ClusterView): Promise<(lists: Lists) => Promise<string[]>> {
  const served = await view.served();
  const kindsIn = once(async (apiVersion: string): Promise<KindSchema[]> => {
    const document = await view.read(`/openapi/v3/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`);
    return [...compileDocument(document ?? {})].filter((each) => each.apiVersion === apiVersion);
  });
  async function idlePaths(resources: readonly Resource[], paths: readonly string[]): Promise<string[]> {
    if (unique(resources.map(apiVersionOf)).length > MAX_VERSIONS) return [];
    const schemas: Schema[] = [];
    for (const resource of resources)
      schemas.push((await kindsIn(apiVersionOf(resource))).find(({ kind }) => kind === resource.kind)?.schema ?? {});
    return paths.filter((path) => !schemas.some((schema) => kindMayHave(schema, parsePath(path))));
  }

  return async ({ allow, protect, overrides }) => {
    const phrases: string[] = [];
    for (const entry of [...allow, ...protect, ...overrides]) {
      const { groups = ['*'], kinds = ['*'] } = entry;
      const fitsGroup = anyGlob(groups);
      const fitsKind = anyGlob(kinds);
      const inGroups = served.filter(({ group }) => fitsGroup(group));
      const absent = kinds.filter((pattern) => !inGroups.map(({ kind }) => kind).some(anyGlob([pattern])));
      const meant = inGroups.find(({ kind, plural }) =>
        absent.some((each) => [kind.toLowerCase(), plural].includes(each.toLowerCase())),
      );
      if (inGroups.length === 0) phrases.push(`no API group fits ${listed(groups)}`);
      else if (absent.length > 0)
        phrases.push(`no kind fits ${listed(absent)}${meant ? ` (did you mean ${meant.kind}?)` : ''}`);
      const resources = inGroups.filter(({ kind }) => fitsKind(kind));
      const idle =
        'paths' in entry && entry.paths && resources.length > 0 ? await idlePaths(resources, entry.paths) : [];
      if (idle.length > 0)
        phrases.push(`${listed(unique(resources.map(({ kind }) => kind)), 60)} has no ${listed(idle)}`);
    }
    return phrases;
  };
}
