import type { LoggerService } from '@backstage/backend-plugin-api';
import { find } from 'linkifyjs';

/** Sets the default background. It shows nothing, but the log's viewer links no text across it. */
const BREAK = '\x1b[49m';

/** Keeps the log's viewer from taking names such as data.aws_ami or main.tf for addresses. */
export function withoutFalseLinks(text: string): string {
  return text.replace(/\S+/g, word =>
    word.includes('.') && !word.includes('://') && find(word).length > 0
      ? word.replaceAll('.', `${BREAK}.`)
      : word,
  );
}

/** Escapes only what Markdown would act on, since programs read the same text unrendered. */
export function asMarkdown(text: string): string {
  const paired = [...'*`~'].filter(mark => text.split(mark).length > 2).join('');
  const active = new RegExp(
    String.raw`\\(?=[!-/:-@[-\x60{-~])|[${paired}]|<(?=[a-z/!?])|&(?=#?\w+;)|(?<=\])\(|(?<![\p{L}\p{N}])_`,
    'giu',
  );
  return text.replace(/\S+/g, word =>
    /^https?:\/\//.test(word) ? word : word.replace(active, '\\$&'),
  );
}

/** Gives words to the address of a run that has a paragraph of its own. */
function withRunLink(markdown: string): string {
  return markdown.replace(
    /^See (https?:\/\/[^\s()]+\/rigger\/runs\/[\w-]+)$/m,
    '[Open the run]($1)',
  );
}

interface Context {
  logger: LoggerService;
  secrets?: Record<string, string>;
}

/**
 * Wraps a handler so that the task's page shows its words as they are. The page links whatever
 * resembles a host in the log, renders an error's message as Markdown, and logs the error's stack.
 */
export function plainly<C extends Context>(handler: (ctx: C) => Promise<void>) {
  return async (ctx: C): Promise<void> => {
    // The scaffolder masks a secret only if it finds it unchanged.
    const secrets = Object.values(ctx.secrets ?? {}).filter(secret => secret?.trim());
    const shown = (text: string, change: (text: string) => string) =>
      secrets.some(secret => text.includes(secret.trim())) ? text : change(text);
    const writer = (level: 'debug' | 'info' | 'warn' | 'error') => (text: string) =>
      ctx.logger[level](shown(text, withoutFalseLinks));
    const logger: LoggerService = {
      debug: writer('debug'),
      info: writer('info'),
      warn: writer('warn'),
      error: writer('error'),
      child: () => logger,
    };

    try {
      await handler({ ...ctx, logger });
    } catch (cause) {
      const { name, message } = cause instanceof Error ? cause : new Error(String(cause));
      const stack = shown(message, withoutFalseLinks);
      throw Object.assign(new Error(withRunLink(shown(message, asMarkdown))), { name, stack });
    }
  };
}
