/**
 * Rigger's pages in Backstage. The default export is for the new frontend system; the named ones
 * are for a legacy app.
 *
 * @packageDocumentation
 */
export { default } from './plugin';
export { isRiggerAvailable } from './entity';
export * from './legacy';
