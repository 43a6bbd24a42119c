export const TAILWIND_CLASSES = 'flex flex-col gap-2';
export const DECLARATIONS = '  display: flex;\n  flex-direction: column;\n  gap: 0.5rem;';
