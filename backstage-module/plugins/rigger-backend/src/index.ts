/**
 * Passes the signed-in user's calls to Rigger, and Rigger's events to Backstage.
 *
 * @packageDocumentation
 */
export { riggerPlugin as default } from './plugin';
