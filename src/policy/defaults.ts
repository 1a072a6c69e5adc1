/** These hold even for a policy with `builtIn: false` that does not list them, since files of 0.1.0 lack the keys. */
export const LISTS_BY_DEFAULT = { manual: ['kubectl*', 'k9s'], creators: ['kubectl-create'] };

const CREDENTIAL_NAMES = [
  ...['*token*', '*password*', '*passwd*', '*pass', '*pwd', '*passphrase*', '*credential*', '*auth', '*authorization'],
  ...['?*key', '*keys', '*privateKey*', '*key?data', '*keyData'], // `key` alone goes by its neighbours
  ...[
    '*secret',
    '*secrets',
    '*kubeconfig',
    '*dockerconfigjson',
    '*dsn',
    '*connectionString',
    '*psk',
    '*salt',
    '*cookie',
  ],
  ...['*webhook?url', '*webhookUrl', '*license'],
];
/** Text that people put anything into. */
const FREE_TEXT = [
  '*args',
  '*arguments',
  '*command',
  '*commands',
  'cmd',
  '*script',
  'content',
  'userData',
  'additionalConfig',
];

/** Like the lists above, this holds for a policy with `builtIn: false` that lacks the key. */
export const MASK_BY_DEFAULT = [{ paths: [...CREDENTIAL_NAMES, ...FREE_TEXT].map((name) => `**.${name}`) }];
