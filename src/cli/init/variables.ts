/** What our tools read from the user's environment, and some clients keep from a server unless its entry names it. */
export const NEEDED_VARIABLES = `DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG DOCKER_CERT_PATH DOCKER_TLS_VERIFY
  DOCKER_USERNAME DOCKER_PASSWORD DOCKER_REGISTRY SSH_AUTH_SOCK
  VERCEL_TOKEN VERCEL_ORG_ID VERCEL_PROJECT_ID NETLIFY_AUTH_TOKEN NETLIFY_SITE_ID NPM_TOKEN NODE_AUTH_TOKEN COMPOSER_AUTH
  XDG_STATE_HOME XDG_RUNTIME_DIR DISPLAY WAYLAND_DISPLAY XAUTHORITY
  HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy NODE_EXTRA_CA_CERTS`.split(/\s+/);

/** For one that the user has not set, a client passes on the reference itself, or an empty text. */
export function dropUnfilledVariables(env: NodeJS.ProcessEnv): void {
  for (const name of NEEDED_VARIABLES) if (env[name] === '' || env[name] === `$${name}`) delete env[name];
}
