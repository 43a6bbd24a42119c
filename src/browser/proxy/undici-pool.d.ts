// The package's index would also load its fetch, caches and mocks, and replace the process's global dispatcher.
declare module 'undici/lib/dispatcher/pool.js' {
  export { Pool as default } from 'undici';
}
