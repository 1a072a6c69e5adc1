import { textField } from '../../engine/fields/json.js';
import { InputError } from '../../engine/text/input-error.js';
import type { ReplicaState } from '../../engine/write/probe.js';
import { explainApiError } from '../../io/kube/api-error.js';
import type { ClusterView } from '../../io/kube/cluster-view.js';
import type { Resource } from '../../io/kube/discovery.js';
import type { Install } from '../../io/kube/hooks.js';
import { findInstalls, guardedBy, HOOKS } from '../../io/kube/hooks.js';
import { caBundle, configured, noMutatingHook, noValidatingHook } from './configuration.js';
import { guardedKinds, providerGroups, worthGuarding } from './coverage.js';
import { decisions, entries } from './decisions.js';
import type { CaseReader } from './denials.js';
import { denials } from './denials.js';
import { flagOf } from './install.js';
import { marks } from './marks.js';
import { type Check, check, failed, note, ok, prevented } from './outcome.js';
import { type Probe, probe } from './reach.js';
import { mode, policy, readyReplicas, schemas } from './replicas.js';
import { store } from './store.js';
import { token } from './token.js';

interface Surroundings {
  readonly now: number;
  readonly casesIn: CaseReader;
}

async function* examineInstall(
  view: ClusterView,
  resources: readonly Resource[],
  install: Install,
  { now, casesIn }: Surroundings,
): AsyncGenerator<Check> {
  const { namespace, name, hooks } = install;
  const read = async (root: string, path: string) =>
    namespace ? view.read(`${root}/namespaces/${encodeURIComponent(namespace)}/${path}`) : undefined;
  const deployment = read('/apis/apps/v1', `deployments/${encodeURIComponent(name)}`);
  const deploymentIfShown = await deployment.catch(() => undefined);
  const served = async (): Promise<string | undefined> => {
    const secretName = flagOf(deploymentIfShown, 'cert-secret') ?? `${name}-issued`; // cert-manager's
    const secret = await read('/api/v1', `secrets/${encodeURIComponent(secretName)}`);
    return secret && textField(secret.data, 'tls.crt');
  };

  yield { name: 'install', ...ok(namespace ? `${namespace}/${name}` : name) };
  yield check('replicas', async () =>
    namespace
      ? readyReplicas(install, await deployment, await read('/api/v1', `services/${encodeURIComponent(name)}`))
      : note('the hooks call a URL, so there is no Deployment to look at'),
  );
  const states: ReplicaState[] = [];
  for (const stage of ['mutate', 'validate'] as const) {
    const label = HOOKS[stage];
    const own = hooks.filter((hook) => hook.stage === stage);
    if (own.length === 0) {
      yield check(`${label} configuration`, async () =>
        stage === 'mutate' ? noMutatingHook(await deployment) : noValidatingHook(),
      );
    }
    for (const hook of own) {
      yield check(`${label} configuration`, () => configured(hook));
      const { outcome, state } = await probe(view, hook, resources).catch(
        (error: unknown): Probe => ({ outcome: prevented(error) }),
      );
      if (state) states.push(state);
      // An answer proves the caBundle, and spares reading a Secret that holds a private key.
      yield check(`${label} caBundle`, () =>
        state ? ok('the API server trusts the hook') : caBundle(install, hook, served, now),
      );
      yield { name: `${label} hook`, ...outcome };
    }
  }
  yield check('token', () => token(install, deploymentIfShown, states));
  yield check('mode', () => mode(install, deploymentIfShown, states));
  yield check('policy', () => policy(install, states));
  yield check('decisions', async () => decisions(view, resources, install, await deployment, states));
  yield check('policy entries', async () => entries(view, install, await deployment));
  yield check('schemas', () => schemas(install, states));
  yield check('store', async () => store(view, resources, install, await deployment, states));
  yield check('denials', async () => denials(await deployment, casesIn));
}

/** Each check of each install in the cluster, as it is made. */
export async function* examine(view: ClusterView, surroundings: Surroundings): AsyncGenerator<Check> {
  const resources = await view.resources().catch((error: unknown) => {
    throw new InputError(`cannot reach the cluster: ${explainApiError(error)}`);
  });
  const installs = await findInstalls(view).catch(prevented);
  if (!Array.isArray(installs)) return yield { name: 'install', ...installs };
  if (installs.length === 0) {
    const text = 'no webhook configuration has a hook named validate.patchguard.io or mutate.patchguard.io';
    yield { name: 'install', ...failed(text, 'Install the chart or apply install.yaml, or see --context.') };
  }
  for (const install of installs) yield* examineInstall(view, resources, install, surroundings);
  // Marks outlive an install.
  yield check('marks', () => marks(view, resources));
  if (installs.length === 0) return;

  const guarded = guardedBy(installs, resources);
  const coverage = { guarded, unguarded: resources.filter((resource) => !guarded.includes(resource)) };
  yield check('guarded kinds', () => guardedKinds(guarded));
  yield check('provider groups', () => providerGroups(view, coverage));
  yield check('worth guarding', () => worthGuarding(view, coverage));
}
