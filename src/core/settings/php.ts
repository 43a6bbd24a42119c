import { list } from './kinds.ts';

export const PHP_SETTINGS = {
  allowArtisan: list('Artisan commands to add to the allow-list; "app:*" allows a whole group.'),
  allowSpark: list('Spark commands to add to the allow-list; "shield:*" allows a whole group.'),
};
