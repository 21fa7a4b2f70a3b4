module.exports = {
  root: true,
  ignorePatterns: ['dist', 'dist-types', 'test-results', 'plugins/rigger-common/src/schema.ts'],
};
