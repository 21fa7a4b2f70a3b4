/**
 * Keeps Rigger's resources, with their status, in the Backstage catalog.
 *
 * @packageDocumentation
 */
export { catalogModuleRigger as default } from './module';
