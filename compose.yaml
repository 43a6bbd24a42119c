# MCP_HTTP_TOKEN=... docker compose up -d, then point a client at http://localhost:7331/mcp. See docs/setup.md.
services:
  web-dev-mcp:
    build: .
    image: web-dev-mcp
    environment:
      MCP_HTTP_TOKEN: ${MCP_HTTP_TOKEN:?set it to a long random text, such as the output of openssl rand -hex 32}
      WEB_DEV_MCP_ALLOWED_HOSTS: ${WEB_DEV_MCP_ALLOWED_HOSTS:-web-dev-mcp}
    ports:
      - 127.0.0.1:${MCP_HTTP_PORT:-7331}:7331
    volumes:
      # WORKSPACE=/path/to/project mounts a project in place of the volume.
      - ${WORKSPACE:-workspace}:/workspace
      # Saved logins, backups, reports and screenshots, which outlive the container here.
      - state:/state
    extra_hosts:
      - host.docker.internal:host-gateway
    init: true
    shm_size: 1gb
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped

volumes:
  workspace:
  state:
