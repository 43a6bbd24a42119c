export const TYPE_ERROR = ['sound = 1', 'sound: string = 1'] as const;

/** A module with something for the contract to break, below its first line. */
export const SOUND = '// The contract breaks the next line.\nexport const sound = 1;\n';

export const throwing = (part: string) => `throw new Error('${part} broke');`;

/** The body of a React component for `/`. */
export const REACT_HOME = `  function fail() {
    ${throwing('handler')}
  }
  return (
    <main>
      <h1>Shop {sound}</h1>
      <button onClick={fail}>Throw</button>
    </main>
  );`;

export function tsconfig(compilerOptions: object, include: string[]) {
  const usual = { strict: true, skipLibCheck: true, target: 'es2022', module: 'preserve', types: [] };
  return { compilerOptions: { ...usual, ...compilerOptions }, include };
}
