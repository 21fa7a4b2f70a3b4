import { mockServices } from '@backstage/backend-test-utils';
import { find } from 'linkifyjs';
import { asMarkdown, plainly, withoutFalseLinks } from './plainly';

it('leaves the viewer only real addresses to link, and the text as it was', () => {
  const text = 'data.aws_ami.this[0]: main.tf, a.this.id and https://portal.example/runs/1';

  const chunks = withoutFalseLinks(text).split('\x1b[49m');

  expect(find(text).length).toBeGreaterThan(1);
  expect(chunks.flatMap(chunk => find(chunk)).map(link => link.value)).toEqual([
    'https://portal.example/runs/1',
  ]);
  expect(chunks.join('')).toBe(text);
});

it.each([
  ['Set force_destroy on aws_s3_bucket.this[0], size < 3 * 2.', undefined],
  ['See https://git.example/a/_b_', undefined],
  ['*a* _b_ `c` ~d~', '\\*a\\* \\_b_ \\`c\\` \\~d\\~'],
  ['<b> [a](/b) &lt; \\*', '\\<b> [a]\\(/b) \\&lt; \\\\*'],
])('escapes what Markdown would change of %j', (text, escaped) => {
  expect(asMarkdown(text)).toBe(escaped ?? text);
});

it('does not alter a secret, which the scaffolder must find to mask it', async () => {
  const logger = mockServices.logger.mock();
  const handler = plainly(async ctx => {
    ctx.logger.info('Not *a*.com');
    throw new Error('Not *a*.com');
  });

  await expect(handler({ logger, secrets: { password: '*a*.com' } })).rejects.toMatchObject({
    message: 'Not *a*.com',
    stack: 'Not *a*.com',
  });
  expect(logger.info).toHaveBeenCalledWith('Not *a*.com');
});
