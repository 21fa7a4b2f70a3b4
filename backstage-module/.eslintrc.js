// The plugins and the portal have Backstage's rules. These are for the code outside them.
module.exports = {
  root: true,
  ignorePatterns: ['dist', 'dist-types', 'test-results', 'plugins/rigger-common/src/schema.ts'],
  env: { node: true, es2022: true },
  overrides: [
    {
      files: ['e2e/**/*.ts', 'testing/**/*.ts'],
      extends: ['eslint:recommended', 'plugin:@typescript-eslint/recommended'],
    },
  ],
};
