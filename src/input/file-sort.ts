const SORTS = [
  {
    sort: 'findings',
    looks: /patchguard\/v\d/,
    is: 'a findings log',
    command: '`patchguard report` and `patchguard restore` take',
  },
  {
    sort: 'traffic',
    looks: /\baudit\.k8s\.io\/v1/,
    is: 'an API server audit log',
    command: '`patchguard replay` takes',
  },
  {
    sort: 'traffic',
    looks: /\bAdmissionReview\b/,
    is: 'recorded AdmissionReviews',
    command: '`patchguard replay` takes',
  },
  {
    sort: 'manifests',
    looks: /(^|["\s{])apiVersion"?\s*:/,
    is: 'Kubernetes manifests',
    command: '`patchguard check` takes',
  },
  {
    sort: 'policy',
    looks: /^(\{\s*"|\s*")?(mode|rules|protect|allow|overrides|thresholds|redact)"?:/m,
    is: 'a policy file',
    command: '`--policy` takes',
  },
] as const;

export type FileSort = (typeof SORTS)[number]['sort'];

/** For a file that yielded nothing: what its start looks like, if that is something other than `expected`. */
export function wrongSort(head: string, expected: FileSort): string | undefined {
  const found = SORTS.find(({ looks }) => looks.test(head));
  return found && found.sort !== expected ? `it seems to be ${found.is}, which ${found.command}` : undefined;
}
