import { InstanceTypeField } from './InstanceTypeField';
import { NameField, validateName } from './NameField';
import { RegionField } from './RegionField';

export const nameField = { name: 'RiggerName', component: NameField, validation: validateName };
export const regionField = { name: 'RiggerRegion', component: RegionField };
export const instanceTypeField = { name: 'RiggerInstanceType', component: InstanceTypeField };
