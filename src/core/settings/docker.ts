export const DOCKER_SETTINGS = {};
