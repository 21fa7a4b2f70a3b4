import { RiggerForm } from '../form/RiggerForm';
import { EnvironmentField } from './EnvironmentField';
import { InstanceTypeField } from './InstanceTypeField';
import { NameField, validateName } from './NameField';
import { RegionField } from './RegionField';

export const formField = { name: 'RiggerForm', component: RiggerForm };
export const nameField = { name: 'RiggerName', component: NameField, validation: validateName };
export const regionField = { name: 'RiggerRegion', component: RegionField };
export const instanceTypeField = { name: 'RiggerInstanceType', component: InstanceTypeField };
export const environmentField = { name: 'RiggerEnvironment', component: EnvironmentField };
