import type { Resource } from '../../toolkit/resource.ts';

export const dockerResources: Resource[] = [];
