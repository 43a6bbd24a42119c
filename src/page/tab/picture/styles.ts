/** What has no effect on a still picture, or repeats a physical property under a logical name. */
const IDLE =
  /^(?:--|animation|transition|scroll-|overscroll|view-|anchor|position-|offset|math|speak|cursor|pointer-ev|touch|user-|will-|caret|content-vis|contain-intr|app-reg|buffered|interact|interpol|timeline|zoom|perspective-o|-webkit-(?:locale|user|tap)|border-(?:start|end)-)|(?:^|-)(?:inline|block)(?:-|$)/;
/** What differs from one element to the next. It is written on the element, so that the rest can be shared. */
const OWN = ['width', 'height', 'top', 'right', 'bottom', 'left', 'transform-origin'];
/** A control whose look is set in any way is no longer drawn as the system's. */
const LOOK = /^(?:background|border)/;

function declarations(style: CSSStyleDeclaration, names: string[]): string {
  let text = '';
  for (const name of names) text += `${name}:${style.getPropertyValue(name)};`;
  return text;
}

/** Computed styles as a sheet of classes. */
export class Styles {
  readonly #shared = [...getComputedStyle(document.documentElement)].filter(
    (name) => !IDLE.test(name) && !OWN.includes(name),
  );
  readonly #ofControls = this.#shared.filter((name) => !LOOK.test(name));
  readonly #classes = new Map<string, string>();

  get sheet(): string {
    return [...this.#classes].map(([rule, name]) => `.${name}${rule}`).join('\n');
  }

  /** The classes that make a copy look like the element, its pseudo-elements included. */
  classesOf(element: Element, style: CSSStyleDeclaration): string {
    const isSystemDrawn = style.appearance === 'auto' && /inset|outset/.test(style.borderTopStyle);
    const rules = [`{${declarations(style, isSystemDrawn ? this.#ofControls : this.#shared)}}`];
    for (const pseudo of ['::before', '::after']) {
      const generated = getComputedStyle(element, pseudo);
      if (generated.content === 'none' || generated.content === 'normal') continue;
      rules.push(`${pseudo}{${declarations(generated, [...this.#shared, ...OWN, 'content'])}}`);
    }
    if (element.matches(':placeholder-shown')) {
      const { color } = getComputedStyle(element, '::placeholder');
      rules.push(`::placeholder{color:${color};-webkit-text-fill-color:${color}}`);
    }
    return rules.map((rule) => this.#classOf(rule)).join(' ');
  }

  ownOf(style: CSSStyleDeclaration): string {
    return declarations(style, OWN);
  }

  #classOf(rule: string): string {
    const name = this.#classes.get(rule) ?? `c${this.#classes.size}`;
    this.#classes.set(rule, name);
    return name;
  }
}
