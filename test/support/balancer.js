import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Stands in for kube-proxy: each new connection goes to the next of `ports`, and stays there. */
export async function startBalancer() {
  const sockets = new Set();
  const balancer = {
    ports: [],
    /** Open connections go too, or a kept-alive one would carry on. */
    cut() {
      balancer.ports = [];
      for (const socket of sockets) socket.destroy();
    },
  };
  let turn = 0;
  const server = createServer((client) => {
    if (balancer.ports.length === 0) return client.resetAndDestroy();
    const replica = connect(balancer.ports[turn++ % balancer.ports.length], '127.0.0.1');
    for (const socket of [client, replica]) sockets.add(socket.once('close', () => sockets.delete(socket)));
    client.setNoDelay().on('error', () => replica.destroy());
    replica.setNoDelay().on('error', () => client.destroy());
    client.pipe(replica).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return Object.assign(balancer, { port: server.address().port });
}
