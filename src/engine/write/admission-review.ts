import { field, isObject, type Json, type JsonObject, textField } from '../fields/json.js';
import { InputError } from '../text/input-error.js';
import { podIn, type Update } from './update.js';

export const REVIEW_VERSION = 'admission.k8s.io/v1';

export interface Review {
  readonly uid: string;
  /** Undefined for a CONNECT, and for the CREATE of a subresource such as an eviction. */
  readonly update: Update | undefined;
}

function refuse(problem: string): never {
  throw new InputError(`not an ${REVIEW_VERSION} AdmissionReview: ${problem}`);
}

function requiredText(holder: Json | undefined, key: string, path: string): string {
  return textField(holder, key) || refuse(`${path} must be a string that is not empty`);
}

function requiredObject(holder: Json | undefined, key: string, path: string): JsonObject {
  const value = field(holder, key);
  return isObject(value) ? value : refuse(`${path} must be an object`);
}

export function readReview(review: Json | undefined): Review {
  if (!isObject(review)) refuse('it must be a JSON object');
  if (review.kind !== 'AdmissionReview') refuse('kind must be AdmissionReview');
  if (review.apiVersion !== REVIEW_VERSION) refuse(`apiVersion must be ${REVIEW_VERSION}`);
  const request = requiredObject(review, 'request', 'request');
  const uid = requiredText(request, 'uid', 'request.uid');
  const verb = requiredText(request, 'operation', 'request.operation');
  const operation = verb === 'DELETE' ? 'deletion' : verb === 'CREATE' ? 'creation' : undefined;
  const isJudged = operation ? textField(request, 'subResource') === '' : verb === 'UPDATE';
  const only = field(request, operation === 'deletion' ? 'oldObject' : 'object');
  if (!isJudged || (operation && !isObject(only))) return { uid, update: undefined };

  const objectAt = (key: string): JsonObject =>
    operation && isObject(only) ? only : requiredObject(request, key, `request.${key} of an UPDATE`);
  const before = objectAt('oldObject');
  const update: Update = {
    operation,
    before,
    after: objectAt('object'),
    group: textField(request.kind, 'group'),
    version: textField(request.kind, 'version'),
    kind: requiredText(request.kind, 'kind', 'request.kind.kind'),
    resource: `${textField(request.resource, 'group')}/${textField(request.resource, 'resource')}`,
    subresource: textField(request, 'subResource'),
    namespace: textField(request, 'namespace') || textField(before.metadata, 'namespace'),
    name: textField(request, 'name') || textField(before.metadata, 'name'),
    user: textField(request.userInfo, 'username'),
    pod: podIn(request.userInfo),
    fieldManager: textField(request.options, 'fieldManager'),
    dryRun: request.dryRun === true,
  };
  return { uid, update };
}
