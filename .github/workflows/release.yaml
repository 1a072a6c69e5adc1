name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  publish:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: write # the release
      packages: write # the image and the chart
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - uses: actions/setup-node@53b83947a5a98c8d113130e565377fae1a50d02f # v6.3.0
        with:
          node-version: 24
      - uses: docker/setup-qemu-action@06116385d9baf250c9f4dcb4858b16962ea869c3 # v4.1.0
      - uses: docker/setup-buildx-action@d7f5e7f509e45cec5c76c4d5afdd7de93d0b3df5 # v4.1.0

      - name: Package the chart and install.yaml
        run: |
          # An image's name has no capitals, and an owner's may.
          registry="ghcr.io/${GITHUB_REPOSITORY_OWNER,,}"
          echo "REGISTRY=$registry" >> "$GITHUB_ENV"
          echo "VERSION=${GITHUB_REF_NAME#v}" >> "$GITHUB_ENV"
          node scripts/package-release.js "$GITHUB_REF_NAME" "$registry/patchguard" "$RUNNER_TEMP/release"

      - name: Build each image and have it deny a write
        run: |
          for platform in linux/amd64 linux/arm64; do
            docker buildx build --platform "$platform" --load --tag patchguard:trial .
            docker run --detach --name trial --platform "$platform" --publish 127.0.0.1:8443:8443 \
              --read-only --tmpfs /app/certs:uid=65532 --cap-drop ALL patchguard:trial serve --mode enforce
            curl --silent --insecure --retry 60 --retry-delay 2 --retry-all-errors --output "$RUNNER_TEMP/answer.json" \
              --json @examples/replaced-spec.review.json https://127.0.0.1:8443/mutate || { docker logs trial; exit 1; }
            jq --exit-status '.response.allowed == false' "$RUNNER_TEMP/answer.json"
            docker rm --force trial
          done

      - uses: docker/login-action@650006c6eb7dba73a995cc03b0b2d7f5ca915bee # v4.2.0
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@53b7df96c91f9c12dcc8a07bcb9ccacbed38856a # v7.3.0
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          tags: ${{ env.REGISTRY }}/patchguard:${{ env.VERSION }}
          labels: |
            org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
            org.opencontainers.image.revision=${{ github.sha }}
            org.opencontainers.image.version=${{ env.VERSION }}
          provenance: mode=max
          sbom: true
          push: true

      - name: Publish the chart and install.yaml
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          helm push "$RUNNER_TEMP/release/patchguard-$VERSION.tgz" "oci://$REGISTRY/charts"
          flags=(--verify-tag --generate-notes)
          if [[ $VERSION == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" "$RUNNER_TEMP"/release/*
