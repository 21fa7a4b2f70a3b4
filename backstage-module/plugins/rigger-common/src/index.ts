/**
 * Types and a client for Rigger's API, shared by its frontend and backend plugins.
 *
 * @packageDocumentation
 */
export { backOff } from './backOff';
export * from './catalog';
export * from './form';
export * from './inputs';
export * from './json';
export * from './permissions';
export { RiggerClient, type RiggerClientOptions } from './RiggerClient';
export { RiggerError, unreachable, type Problem } from './RiggerError';
export type { FollowOptions } from './runStream';
export { withoutFillers } from './schemaFields';
export * from './status';
export type * from './types';
