/** Alone in its module, so that the bridge brings nothing into a production build that a bundler cannot drop. */
export const DEFAULT_BROKER_PORT = 7333;
