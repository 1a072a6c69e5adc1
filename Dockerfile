ARG BASE_IMAGE=node:24-slim

# What it builds is JavaScript alone, so one build serves every architecture.
FROM --platform=$BUILDPLATFORM ${BASE_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY src src
RUN npm run build && npm prune --omit=dev --ignore-scripts && mkdir certs

FROM ${BASE_IMAGE}
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
# With no --cert-dir or --cert-secret, `serve` makes its certificates here.
COPY --from=build --chown=65532:65532 /app/certs certs
COPY package.json LICENSE ./
ENV NODE_ENV=production PATCHGUARD_HOST=0.0.0.0
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
EXPOSE 8443 8080
# Node 20's young generation. On a large machine Node 24 lets it grow to four times that.
ENV NODE_OPTIONS=--max-semi-space-size=16
ENTRYPOINT ["node", "/app/dist/cli.js"]
CMD ["serve"]
