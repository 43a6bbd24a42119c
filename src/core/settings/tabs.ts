export const TAB_SETTINGS = {};
