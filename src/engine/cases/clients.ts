import type { StoredFinding } from '../findings/finding.js';
import { anyGlob } from '../policy/patterns.js';

/** What a program has to do in place of its mistake. */
export type Remedy = 'patch' | 'fields' | 'entries' | 'hold' | 'condition' | 'status' | 'retry' | 'in-place';
/** A tool has no code to fix, so its advice goes by what it did. */
export type Deed = 'removal' | 'overwrite' | 'deletion' | 'recreate';

interface Client {
  readonly name: string;
  /** A client that sets no field manager gets the start of its User-Agent. */
  readonly managers: readonly string[];
  /** For a write that names no manager, as no DELETE does. */
  readonly users?: readonly string[];
  /** Part of an annotation or finalizer that only its framework sets. */
  readonly sets?: string;
  readonly calls?: Partial<Record<Remedy, string>>;
  readonly advice?: Record<Deed, readonly [cause: string, fix: string]>;
}

const CLIENTS: readonly Client[] = [
  {
    name: 'kubectl',
    managers: ['kubectl*'],
    advice: {
      removal: [
        'A kubectl command replaced an object, map or list with one that lacks these values.',
        'Use kubectl apply --server-side in place of replace, and kubectl patch --type=json for one item of a list.',
      ],
      overwrite: [
        'A kubectl command set a field that another writer manages.',
        'Change it where its owner reads it from. Without --force-conflicts, kubectl apply --server-side refuses such a change.',
      ],
      deletion: ['kubectl delete, or kubectl apply --prune.', 'Try the command with --dry-run=server first.'],
      recreate: ['kubectl replace --force, or a delete and an apply.', 'Use kubectl apply, without --force.'],
    },
  },
  {
    name: 'Helm',
    managers: ['helm', 'helm-*'],
    users: ['*:helm-controller'],
    advice: {
      removal: [
        'An upgrade replaced the object, or a list in it, with what the chart renders.',
        'Put these values into the chart, and upgrade without --force (--force-replace in Helm 4).',
      ],
      overwrite: [
        'The chart renders a field that another writer manages.',
        "Take the field out of the chart's template, or give it the same value there.",
      ],
      deletion: [
        'The release was uninstalled, or the chart no longer renders the object.',
        'Annotate the object in the chart with helm.sh/resource-policy: keep.',
      ],
      recreate: [
        'The object is a Helm hook, or the release was installed anew.',
        'Make it an ordinary object of the chart, and use helm upgrade.',
      ],
    },
  },
  {
    name: 'Argo CD',
    managers: ['argocd*'],
    users: ['*argocd-application-controller', '*argocd-server'],
    advice: {
      removal: [
        'A sync replaced the object, or a list in it, with what is in Git.',
        'Put these values into Git, or sync with ServerSideApply=true and without Replace=true.',
      ],
      overwrite: [
        'Git holds a field that another writer manages.',
        'Take the field out of Git, or list it in ignoreDifferences and sync with RespectIgnoreDifferences=true.',
      ],
      deletion: [
        'A sync pruned the object, or its Application was deleted.',
        'Annotate the object with argocd.argoproj.io/sync-options: Prune=false,Delete=false.',
      ],
      recreate: ['A sync with Force=true, or a hook.', 'Sync without Force=true and Replace=true.'],
    },
  },
  {
    name: 'Python',
    managers: ['OpenAPI-Generator', 'Swagger-Codegen', 'kopf', 'python*'],
    sets: 'kopf.zalando.org',
    calls: {
      patch: 'call patch_namespaced_*() with a dict of your fields alone, in place of replace_namespaced_*()',
      entries: 'use labels.update(wanted), in place of labels = wanted',
      hold: 'append to the list that you read, and keep metadata.resourceVersion in the body',
      status: 'call patch_namespaced_*_status() with a dict of your fields alone',
      retry: 'catch the ApiException with status 409, and read the object again',
      'in-place': 'call patch_namespaced_*(), and create only after a 404',
    },
  },
  {
    name: 'Java with fabric8',
    managers: ['fabric8*'],
    sets: 'javaoperatorsdk.io',
    calls: {
      patch: 'use client.resource(obj).edit(...), in place of update() or replace()',
      entries: "use the builder's addToLabels(wanted), in place of withLabels(wanted)",
      hold: 'use obj.addFinalizer(name) or obj.addOwnerReference(owner) on the object that you read',
      status: 'use client.resource(obj).editStatus(...), in place of updateStatus()',
      retry: 'use client.resource(obj).edit(...), which reads the object first',
      'in-place': 'use client.resource(obj).serverSideApply()',
    },
  },
  {
    name: 'Java',
    managers: ['Kubernetes Java Client'],
    calls: {
      patch: 'use PatchUtils.patch() with your fields alone, in place of replaceNamespaced*()',
      entries: 'use putLabelsItem(key, value), in place of setLabels(wanted)',
      hold: 'use addFinalizersItem() or addOwnerReferencesItem() on the metadata that you read',
    },
  },
  {
    name: 'JavaScript',
    managers: ['node', 'node-fetch', 'undici', 'pepr', 'kubernetes-fluent-client', 'kubernetes-client-javascript'],
    calls: {
      patch: 'call patchNamespaced*() with your fields alone, in place of replaceNamespaced*()',
      entries: 'send { ...labels, ...wanted }, in place of wanted',
      hold: 'push onto the list that you read, and keep metadata.resourceVersion in the body',
      status: 'call patchNamespaced*Status() with your fields alone',
      'in-place': 'call patchNamespaced*(), and create only after a 404',
    },
  },
  {
    // A Go program goes by the name of its binary, and these are the names that Go's tools give.
    name: 'Go with controller-runtime',
    managers: ['manager', 'main', '*.test', 'Go-http-client', 'capi-*', 'cluster-api-*'],
    calls: {
      patch: 'take before := obj.DeepCopy(), set your fields, and call Patch(ctx, obj, client.MergeFrom(before))',
      fields: 'write obj.Spec.Field = wanted.Field, in place of obj.Spec = wanted, and send a patch',
      entries: 'use maps.Copy(obj.Labels, wanted), in place of obj.Labels = wanted',
      hold: 'use controllerutil.AddFinalizer or SetControllerReference, and patch with client.MergeFromWithOptimisticLock',
      condition: 'use meta.SetStatusCondition, and patch with client.MergeFromWithOptimisticLock',
      status: 'call Status().Patch(ctx, obj, client.MergeFrom(before))',
      retry: 'call Get inside retry.RetryOnConflict',
      'in-place': 'use controllerutil.CreateOrPatch',
    },
  },
];

/** Undefined where the finding does not tell, since advice for the wrong language is worse than none. */
export function clientOf({ manager, user, sets = [] }: StoredFinding): Client | undefined {
  return (
    CLIENTS.find(({ sets: mark }) => mark && sets.some((path) => path.includes(mark))) ??
    CLIENTS.find(({ managers, users = [] }) => (manager ? anyGlob(managers)(manager) : anyGlob(users)(user)))
  );
}
