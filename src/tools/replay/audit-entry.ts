import { field, isObject, type Json, type JsonObject, objectField, textField } from '../../engine/fields/json.js';
import { podIn } from '../../engine/write/update.js';

/** What a finished request in an API server's audit log says about one object. */
export interface AuditEntry {
  readonly verb: string;
  readonly code: number;
  readonly user: string;
  readonly pod: string | undefined;
  /** As the request named it, which is all that a webhook sees. */
  readonly fieldManager: string;
  /** As the API server worked it out, from the User-Agent if need be. */
  readonly manager: string;
  readonly group: string;
  readonly version: string;
  readonly resource: string;
  readonly subresource: string;
  readonly namespace: string;
  readonly name: string;
  /** The resourceVersion that the request carried, if any. */
  readonly basedOn: string;
  readonly request: Json | undefined;
  /** The whole object as stored, where the log has it. */
  readonly response: JsonObject | undefined;
  readonly hasBodies: boolean;
  /** A 409 over field ownership, which is not about a stale copy. */
  readonly applyConflict: boolean;
}

const VERBS = ['get', 'create', 'update', 'patch', 'delete'];

/** Undefined for entries that tell nothing of a stored object: other stages, lists, watches and dry runs. */
export function readAuditEntry(event: Json): AuditEntry | undefined {
  const verb = textField(event, 'verb');
  const target = field(event, 'objectRef');
  if (textField(event, 'stage') !== 'ResponseComplete' || !VERBS.includes(verb)) return undefined;
  const query = new URLSearchParams(textField(event, 'requestURI').split('?')[1]);
  const request = field(event, 'requestObject');
  const body = field(event, 'responseObject');
  const name = textField(target, 'name') || textField(field(body, 'metadata'), 'name');
  if (!name || query.has('dryRun')) return undefined;

  const group = textField(target, 'apiGroup');
  const version = textField(target, 'apiVersion');
  const status = objectField(event, 'responseStatus');
  // A Scale, a Table, a Status or bare metadata is not the object.
  const isWhole =
    isObject(body) && body.apiVersion === (group ? `${group}/${version}` : version) && textField(body.metadata, 'uid');
  const fieldManager = query.get('fieldManager') ?? '';
  const user = field(event, 'impersonatedUser') ?? field(event, 'user');
  return {
    verb,
    code: Number(status.code),
    user: textField(user, 'username'),
    pod: podIn(user),
    fieldManager,
    manager: fieldManager || (textField(event, 'userAgent').split('/')[0] ?? ''),
    group,
    version,
    resource: `${group}/${textField(target, 'resource')}`,
    subresource: textField(target, 'subresource'),
    namespace: textField(target, 'namespace'),
    name,
    basedOn: textField(field(request, 'metadata'), 'resourceVersion') || textField(target, 'resourceVersion'),
    request,
    response: isWhole ? body : undefined,
    hasBodies: textField(event, 'level') === 'RequestResponse',
    applyConflict: textField(status, 'message').startsWith('Apply failed'),
  };
}
