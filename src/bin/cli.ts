#!/usr/bin/env node
import { loadBundle } from '../cli/load-bundle.ts';

const args = process.argv.slice(2);
const isCommand = /^(?:\w|-v$|--help|--version)/.test(args[0] ?? '');
process.exit(await loadBundle(isCommand ? 'command' : 'server').main(args));
