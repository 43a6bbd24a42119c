import type { WorkspacePath } from '../../core/workspace.ts';

/** How one package becomes an image. */
export interface Recipe {
  /** The stack it was made for. */
  stack: string;
  /** The Dockerfile's stages, a line an instruction. False and undefined stand for a line that is not needed. */
  stages: Lines[];
  port: number;
  /** The build context, where that is not the package: a monorepo's member is built from the root. */
  context?: WorkspacePath;
  /** For .dockerignore, besides what every project leaves out. */
  ignore?: string[];
  notes?: string[];
  service?: ServiceFacts;
}

export interface DatabaseLogin {
  /** Also its host name. */
  engine: 'postgres' | 'mysql';
  port: string;
  /** Of both the database and its user. */
  name: string;
  password: string;
}

/** What the image needs as a service of a compose file. */
export interface ServiceFacts {
  environment?(port: number): Record<string, string>;
  /** The variables by which it finds a database. Default: `DATABASE_URL`. */
  database?(login: DatabaseLogin): Record<string, string>;
  /** Default: `REDIS_URL`. */
  redis?: Record<string, string>;
  /** For one that reads no variables, or that the project's .env would switch to development. */
  ignoresEnvFile?: boolean;
}

export type Lines = (string | false | undefined | string[])[];
