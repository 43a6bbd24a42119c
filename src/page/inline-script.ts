// Compiles code where a CSP forbids `eval`, in an inline script that bears the nonce of the page's own.

type Compiled = HTMLScriptElement & { compiled?: () => unknown };

const ownNonce = document.currentScript?.nonce;
let compiling = false;

/** An error event during this time is about our code, not the app's. */
export function isCompiling(): boolean {
  return compiling;
}

export function compileInline(body: string): () => unknown {
  const script: Compiled = document.createElement('script');
  script.nonce = ownNonce || (document.querySelector<HTMLScriptElement>('script[nonce]')?.nonce ?? '');
  script.text = `document.currentScript.compiled = async function () {\n${body}\n};`;
  let failure: unknown;
  const onError = (event: ErrorEvent): void => {
    failure = new SyntaxError(event.message.replace(/^.*(?:on '\w+'|SyntaxError): /, ''));
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener('error', onError, true);
  compiling = true;
  try {
    document.documentElement.append(script);
  } finally {
    compiling = false;
    removeEventListener('error', onError, true);
    script.remove();
  }
  if (script.compiled) return script.compiled;
  throw failure ?? new EvalError("The page's CSP allows no code to be run. Open the app through the proxy tool.");
}
