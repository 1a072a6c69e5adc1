/** A password may hold a slash. An image's digest follows an @ too. */
const LOGIN_IN_URL = /:\/\/[^\s/@]+@|(:\/\/|^)[^\s/@:]*:(?!\/\/)[^\s@]+@(?!sha\d+:)[\w([]/;
/** As in a connection string, a query, a flag, or a line of YAML. */
const NAMED_IN_TEXT =
  /(pass(word|wd|phrase)?|pwd?|secret|token|key|credentials?|auth|sig(nature)?)["']?\s?(=|: )\s?\S/i;
/** As in a header, a .netrc, a flag with its value, or a server's configuration. */
const NAMED_BY_WORD =
  /(authorization|cookie)["']?[\s:=]+\S|(bearer|password|passwd|requirepass|pw)\s+\S|^basic \S|-----BEGIN /i;
/** A line of a .env file. */
const VARIABLE = /^(export )?[A-Z][A-Z\d_]*=\S/;
/** Base64 of a file, whose slashes would cut it into short runs. */
const ENCODED = /^(?=.*[a-z])(?=.*[A-Z]{3})[A-Za-z\d+/]{32,}={0,2}$/;
const DOCUMENT = /^\s*(\{\s*["'\w]|\[\s*["{])/;
/** Keys, JWTs and base64 mix both cases and digits, where names, UUIDs and digests keep to one case. */
const RUN_OF_CHARACTERS = /[\w+=-]{24,}/g;
const isRandom = (run: string): boolean => /[a-z]/.test(run) && /[A-Z]/.test(run) && /\d\D+\d/.test(run);
/** Past this, text is a file of some sort, and not worth a search. */
const LONGEST_PLAIN_TEXT = 1024;

/** Whether text has a form that credentials have, or that they hide in, whatever its field is called. */
export function mayHoldCredential(text: string): boolean {
  if (text.length > LONGEST_PLAIN_TEXT || text.trim().includes('\n')) return true;
  return (
    [LOGIN_IN_URL, NAMED_IN_TEXT, NAMED_BY_WORD, VARIABLE, ENCODED, DOCUMENT].some((form) => form.test(text)) ||
    (text.match(RUN_OF_CHARACTERS) ?? []).some(isRandom)
  );
}
