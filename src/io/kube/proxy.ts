import { BlockList, isIP } from 'node:net';

const variable = (name: string): string => process.env[name] || process.env[name.toLowerCase()] || '';
const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** An entry of NO_PROXY is `*`, a range, or an address or domain with an optional port. A domain covers those beneath it. */
function exempts(entry: string, host: string, port: string): boolean {
  const [, start = '', bits = ''] = /^(.*)\/(\d+)$/.exec(entry) ?? [];
  if (isIP(start)) {
    const range = new BlockList();
    range.addSubnet(start, Math.min(Number(bits), isIP(start) === 6 ? 128 : 32), familyOf(start));
    return isIP(host) > 0 && range.check(host, familyOf(host));
  }
  const [, name = entry, only = port] = isIP(entry) ? [] : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? []);
  const fits = host === name || host.endsWith(name.replace(/^(\*?\.)?/, '.'));
  return entry === '*' || (fits && only === port);
}

/** The proxy that kubectl takes from the environment for this server. The client library reads only `proxy-url`. */
export function proxyFor(server: string): string | undefined {
  if (!URL.canParse(server)) return undefined;
  const { protocol, hostname, port } = new URL(server);
  const isTls = protocol === 'https:';
  const host = hostname.replace(/^\[|\]$/g, '');
  const proxy = variable(isTls ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  const entries = `localhost,127.0.0.0/8,::1,${variable('NO_PROXY')}`
    .toLowerCase()
    .split(',')
    .map((entry) => entry.trim());
  if (!proxy || entries.some((entry) => entry && exempts(entry, host, port || (isTls ? '443' : '80'))))
    return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
