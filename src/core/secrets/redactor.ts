import { BoundedMap } from '../bounded-map.ts';
import { FileKinds } from '../file-kinds.ts';
import { isObject } from '../json.ts';
import { EnvSecrets, type Layout } from './env-secrets.ts';
import { asPassword, secretsAmong, type Secret, type Variable } from './known-secrets.ts';
import { MASK, maskUrlPasswords, OUTPUT_RULES, SECRET_FIELD, TOKEN_RULES, type TextKind } from './patterns.ts';
import { ValueMask } from './value-mask.ts';

export interface Masker {
  text(text: string): string;
  /** Masks every string in a JSON value. */
  data<Value>(value: Value): Value;
}

export class Redactor {
  /** Set by the workspace's watcher, once there is one. What it gives holds for that moment only. */
  layout?: () => Promise<Layout | undefined>;
  private readonly envFiles: EnvSecrets;
  private readonly inherited: Secret[];
  private readonly learned = new BoundedMap<string, Secret>(1000);
  private readonly prepared = new Map<TextKind, { secrets: Secret[]; values: ValueMask }>();

  constructor(root: string, kinds = new FileKinds()) {
    this.envFiles = new EnvSecrets(root, kinds);
    const variables = Object.entries(process.env).map(([key, value = '']) => ({ key, value }));
    this.inherited = secretsAmong(variables.filter(({ key }) => !key.startsWith('GIT_CONFIG_')));
  }

  /** Masks this value from now on: a password typed into a form, say. */
  learn(secret: string): void {
    this.learned.set(secret, asPassword(secret));
  }

  /** Masks the secrets among these from now on. */
  learnAmong(variables: Variable[]): void {
    for (const secret of secretsAmong(variables)) this.learned.set(secret.strength + secret.value, secret);
  }

  private values(kind: TextKind, layout?: Layout): ValueMask {
    const secrets = [...this.envFiles.current(layout), ...this.inherited, ...this.learned.values()];
    const last = this.prepared.get(kind);
    if (last?.secrets.length === secrets.length && last.secrets.every((secret, index) => secret === secrets[index]))
      return last.values;
    const values = new ValueMask(secrets, kind);
    this.prepared.set(kind, { secrets, values });
    return values;
  }

  /** The same as `masker`, but in a large workspace it spares the folders in which the watcher heard nothing. */
  async quickMasker(kind?: TextKind): Promise<Masker> {
    return this.masker(kind, this.envFiles.hasManyFolders ? await this.layout?.() : undefined);
  }

  /** Reads the env files once, to mask any number of texts. Lines keep their numbers. */
  masker(kind: TextKind = 'output', layout?: Layout): Masker {
    const values = this.values(kind, layout);
    const rules = [maskUrlPasswords, ...(kind === 'source' ? [] : OUTPUT_RULES)];
    const apply = (input: string, some: typeof rules): string =>
      some.reduce((masked, rule) => rule(masked, kind), input);
    // Known values go before the rules that guess where one ends, which would leave what follows a space in it.
    const text = (input: string): string => apply(values.apply(apply(input, TOKEN_RULES)), rules);
    const data = (value: unknown, key = ''): unknown => {
      if (typeof value === 'string') return value && SECRET_FIELD.test(key) ? MASK : text(value).toWellFormed();
      if (Array.isArray(value)) return value.map((item) => data(item, key));
      if (!isObject(value)) return value;
      return Object.fromEntries(Object.entries(value).map(([name, item]) => [text(name), data(item, name)]));
    };
    return { text, data: <Value>(value: Value) => data(value) as Value };
  }
}
