import { RiggerForm } from '../form/RiggerForm';
import { EnvironmentField, InstanceTypeField, RegionField } from './choices';
import { NameField, validateName } from './NameField';

export const formField = { name: 'RiggerForm', component: RiggerForm };
export const nameField = { name: 'RiggerName', component: NameField, validation: validateName };
export const regionField = { name: 'RiggerRegion', component: RegionField };
export const instanceTypeField = { name: 'RiggerInstanceType', component: InstanceTypeField };
export const environmentField = { name: 'RiggerEnvironment', component: EnvironmentField };
