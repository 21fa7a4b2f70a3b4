export * from './records';
export * from './server';
export * from './blueprints';
