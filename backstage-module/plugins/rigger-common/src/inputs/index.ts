export * from './draft';
export * from './entry';
export * from './marks';
export * from './parts';
export * from './read';
export * from './words';
