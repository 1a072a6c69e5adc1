export interface KindName {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
}

export const apiVersionOf = ({ group, version }: KindName): string => (group ? `${group}/${version}` : version);

export function splitApiVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.indexOf('/');
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

/** As Kubernetes ranks versions: stable above beta above alpha, and then by number. */
function rankOf(apiVersion: string): number {
  const [, major, stage = '', minor = 0] =
    /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(splitApiVersion(apiVersion).version) ?? [];
  return major ? ['alpha', 'beta', ''].indexOf(stage) * 1e12 + Number(major) * 1e6 + Number(minor) : -1;
}

/** The one that is likely to be served the longest. */
export function newestOf(apiVersions: readonly string[]): string {
  return apiVersions.toSorted((a, b) => rankOf(b) - rankOf(a) || a.localeCompare(b))[0] ?? '';
}
