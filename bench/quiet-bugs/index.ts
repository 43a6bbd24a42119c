import type { QuietApp } from './app.ts';
import { django } from './django.ts';
import { express } from './express.ts';
import { laravel } from './laravel.ts';
import { next } from './next.ts';
import { page } from './page.ts';
import { rails } from './rails.ts';

const APPS = [page, express, next, laravel, django, rails];

/** All of them, or those that BENCH_APPS names. */
export function chosenApps(): QuietApp[] {
  const named = (name: string): QuietApp => {
    const app = APPS.find((one) => one.name === name);
    if (!app) throw new Error(`BENCH_APPS names ${name}. The apps are ${APPS.map((one) => one.name).join(', ')}.`);
    return app;
  };
  return process.env.BENCH_APPS ? process.env.BENCH_APPS.split(',').map(named) : APPS;
}
