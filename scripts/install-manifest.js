import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const NAMESPACE = 'patchguard-system';
const CHART = fileURLToPath(new URL('../deploy/chart', import.meta.url));

// Helm makes the namespace itself, so the chart has none.
const HEAD = `# Rendered from deploy/chart by \`npm run render\`. Change the chart, not this file.
apiVersion: v1
kind: Namespace
metadata:
  name: ${NAMESPACE}
  labels:
    pod-security.kubernetes.io/enforce: restricted
`;

export function installManifest(helm, values = {}, chart = CHART, flags = []) {
  const args = ['template', 'patchguard', chart, '--namespace', NAMESPACE, '--kube-version', '1.30.0', '--values', '-'];
  const rendered = execFileSync(helm, [...args, ...flags], {
    input: JSON.stringify(values),
    encoding: 'utf8',
    stdio: 'pipe',
  });
  // Helm's major versions differ in their blank lines.
  return HEAD + rendered.replace(/\n+(?=---\n|$)/g, '\n');
}
