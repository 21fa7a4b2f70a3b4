export * from './records';
export * from './server';
