// People and controllers who write to the test control plane.
import { succeeded } from './control-plane.js';

let made = 0;

export const userOf = (controller) => `system:serviceaccount:controllers:${controller}`;

/** One object, by a name of its own unless one is given, with a client for each of its writers. */
export function objectIn(
  cluster,
  namespace,
  { apiVersion, kind, plural, scope },
  name = `${kind.toLowerCase()}-${++made}`,
) {
  const base = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  const collection = scope === 'Cluster' ? `${base}/${plural}` : `${base}/namespaces/${namespace}/${plural}`;
  const manifest = (fields) => ({ apiVersion, kind, ...fields, metadata: { name, ...fields.metadata } });
  const get = () => cluster.call('GET', `${collection}/${name}`);
  const read = async () => (await get()).body;

  function client(user, agent, fixedQuery) {
    const send = (method, path, body, type, query) =>
      cluster.call(method, `${collection}${path}?${new URLSearchParams({ ...fixedQuery, ...query })}`, body, {
        'content-type': `application/${type}`,
        'user-agent': agent,
        'impersonate-user': user,
        'impersonate-group': 'system:masters',
      });
    const put = (object, subresource = '') => send('PUT', `/${name}${subresource}`, object, 'json');
    return {
      put,
      create: async (fields) =>
        succeeded(await send('POST', '', typeof fields === 'string' ? fields : manifest(fields), 'json')),
      merge: (patch, subresource = '') => send('PATCH', `/${name}${subresource}`, patch, 'merge-patch+json'),
      jsonPatch: (operations) => send('PATCH', `/${name}`, operations, 'json-patch+json'),
      apply: (fields) =>
        send('PATCH', `/${name}`, manifest(fields), 'apply-patch+yaml', { fieldManager: agent, force: true }),
      delete: (options) => send('DELETE', `/${name}`, options, 'json'),
      async update(change, subresource) {
        const object = await read();
        change(object);
        return put(object, subresource);
      },
    };
  }

  return {
    name,
    get,
    read,
    /** Like client-go, it leaves the field manager to its User-Agent, which no webhook sees. */
    controller: (controller, query) => client(userOf(controller), controller, query),
    person: (manager = 'kubectl-create') => client('admin@example.com', manager, { fieldManager: manager }),
  };
}

/** Calls `write` so many times, one after another, and returns the responses. */
export async function times(count, write) {
  const responses = [];
  for (let turn = 0; turn < count; turn++) responses.push(await write(turn));
  return responses;
}
