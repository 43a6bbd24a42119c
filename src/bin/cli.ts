#!/usr/bin/env node
import module from 'node:module';

// Node 22 and later can keep the compiled bundle between starts. It must be asked before the bundle loads.
(module as { enableCompileCache?: () => void }).enableCompileCache?.();

const { main } = await import('../cli/main.ts');
process.exit(await main(process.argv.slice(2)));
