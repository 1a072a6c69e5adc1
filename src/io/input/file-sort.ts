export type FileSort = 'findings' | 'traffic' | 'manifests';

/** The first that fits counts. */
const LOOKS: readonly (readonly [sort: FileSort | 'other', looks: RegExp, seems: string])[] = [
  ['other', /\{""\w+"":/, 'CSV: export it as JSON, or as the plain lines'],
  [
    'other',
    /google\.cloud\.audit\.AuditLog/,
    'a GKE audit log, which Google rewrites in a form of its own: run `patchguard serve` in dry-run mode instead',
  ],
  ['findings', /patchguard\\*\/v\d/, 'a findings log, which `patchguard report` and `patchguard restore` take'],
  ['traffic', /\baudit\.k8s\.io\\*\/v1/, 'an API server audit log, which `patchguard replay` takes'],
  ['traffic', /\bAdmissionReview\b/, 'recorded AdmissionReviews, which `patchguard replay` takes'],
  ['manifests', /(^|["\s{])apiVersion"?\s*:/, 'Kubernetes manifests, which `patchguard check` takes'],
];

/** For a file that yielded nothing: what its start looks like, if that is something other than `expected`. */
export function wrongSort(head: string, expected: FileSort): string | undefined {
  const [sort, , seems] = LOOKS.find(([, looks]) => looks.test(head)) ?? [expected];
  return sort === expected ? undefined : `it seems to be ${seems}`;
}
