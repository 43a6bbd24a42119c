const RULES: [RegExp, (value: string) => string][] = [
  [/MissingAllowOriginHeader/, () => 'has no Access-Control-Allow-Origin header'],
  [/AllowOriginMismatch|InvalidAllowOriginValue/, (value) => `allows only the origin ${value}`],
  [/MultipleAllowOriginValues/, (value) => `has several Access-Control-Allow-Origin values (${value})`],
  [/WildcardOriginNotAllowed/, () => 'allows the origin *, which does not cover a request with credentials'],
  [/InvalidAllowCredentials/, () => 'lacks Access-Control-Allow-Credentials: true'],
  [/MethodDisallowed/, (value) => `does not list ${value} in Access-Control-Allow-Methods`],
  [/HeaderDisallowed/, (value) => `does not list ${value} in Access-Control-Allow-Headers`],
  [/InvalidStatus/, () => 'has an error status'],
  [/DisallowedRedirect/, () => 'is a redirect'],
];

/** Puts the browser's code for a broken CORS rule into words. */
export function explainCors({ corsError, failedParameter }: { corsError: string; failedParameter: string }): string {
  const broken = RULES.find(([pattern]) => pattern.test(corsError))?.[1](failedParameter);
  const subject = corsError.includes('Preflight') ? 'the reply to the preflight (OPTIONS)' : 'the reply';
  return `blocked by CORS: ${broken ? `${subject} ${broken}` : `${corsError} ${failedParameter}`.trim()}`;
}
