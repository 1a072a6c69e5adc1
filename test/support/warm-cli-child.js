// Runs the built program once for each message, with its imports kept. A run ends as a process does: by an exit, or
// when nothing is left to wait for.
import { createReadStream } from 'node:fs';
import { pathToFileURL } from 'node:url';

let runs = 0;
process.on('message', ({ cli, args, inputFile, end }) => {
  process.argv = [process.execPath, cli, ...args];
  Object.defineProperty(process, 'stdin', { configurable: true, value: createReadStream(inputFile) });
  process.channel.unref();
  process.once('beforeExit', () => {
    process.channel.ref();
    process.stdout.removeAllListeners('error').write(end);
    process.stderr.write(`${end}${process.exitCode ?? 0}\n`);
    process.exitCode = undefined;
  });
  void import(`${pathToFileURL(cli)}?run=${++runs}`);
});
