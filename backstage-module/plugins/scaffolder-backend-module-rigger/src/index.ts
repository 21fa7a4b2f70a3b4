/**
 * The scaffolder actions `rigger:request` and `rigger:follow`.
 *
 * @packageDocumentation
 */
export { scaffolderModuleRigger as default } from './module';
