import type { BlueprintInfo } from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { monthly } from '../text/money';
import type { Option } from './controls';

/** Where a resource is or will be, as far as that is known. It decides what is on offer. */
export interface InputScope {
  owner?: string;
  environment?: string;
  region?: string;
  /** The resource's own, which is not offered to itself. */
  name?: string;
}

/** The instance types that may be had there, with their prices, if the blueprint asks for one. */
export function useInstanceTypes(blueprint: BlueprintInfo, scope: InputScope): Option[] {
  const { owner, environment, region } = scope;
  const { name, digest } = blueprint;
  const query = { owner, environment, region, blueprint: name, version: digest };
  const { value } = useQuery(
    async rigger => (blueprint.instance_type_input ? rigger.getChoices(query) : undefined),
    [query],
  );
  return (value?.instance_types ?? []).map(type => [type.name, monthly(type.cost)]);
}
