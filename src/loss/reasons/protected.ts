import { error, type Reason } from '../reason.js';

/** Some values must stay whoever owns them. */
export const protectedPath: Reason = {
  name: 'protected',
  mayBeInvalid: true,
  judge: () => (loss) => (loss.isProtected ? error('The policy protects {path}.') : undefined),
};
