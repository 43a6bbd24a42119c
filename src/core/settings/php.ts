export const PHP_SETTINGS = {};
