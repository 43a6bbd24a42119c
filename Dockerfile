# HTTP mode with Chromium. See docs/setup.md.
ARG BASE=node:22-bookworm-slim

FROM ${BASE} AS build
WORKDIR /opt/web-dev-mcp
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY scripts/build.mjs scripts/page-frameworks.mjs scripts/
COPY tsconfig.json ./
COPY src src
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM ${BASE}
# Docker's default seccomp profile forbids the namespaces that Chromium's sandbox needs, so the container is the boundary.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates chromium fonts-liberation fonts-noto-color-emoji git procps \
  && rm -rf /var/lib/apt/lists/* \
  && echo 'export CHROMIUM_FLAGS="$CHROMIUM_FLAGS --no-sandbox"' >/etc/chromium.d/container \
  && mkdir /workspace \
  && chown node:node /workspace \
  && mkdir -m 1777 /state \
  && ln -s /opt/web-dev-mcp/dist/cli.js /usr/local/bin/web-dev-mcp
COPY --from=build /opt/web-dev-mcp/package.json /opt/web-dev-mcp/
COPY --from=build /opt/web-dev-mcp/node_modules /opt/web-dev-mcp/node_modules
COPY --from=build /opt/web-dev-mcp/dist /opt/web-dev-mcp/dist

# Variables and not flags, so that whoever runs the image can change one without repeating the rest.
ENV WEB_DEV_MCP_ROOT=/workspace \
  XDG_STATE_HOME=/state \
  WEB_DEV_MCP_HOST=0.0.0.0 \
  WEB_DEV_MCP_PORT=7331 \
  WEB_DEV_MCP_TOOLSETS=default,ui
USER node
WORKDIR /workspace
EXPOSE 7331
HEALTHCHECK --interval=10s --timeout=10s --start-period=20s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.WEB_DEV_MCP_PORT}/health`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["web-dev-mcp"]
CMD ["--http"]
