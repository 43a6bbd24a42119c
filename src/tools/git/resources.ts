import type { Resource } from '../../toolkit/resource.ts';

export const gitResources: Resource[] = [];
