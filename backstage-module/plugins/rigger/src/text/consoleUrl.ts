/** The page of an instance in its cloud's console. Google's ids are paths, with the project and the zone. */
export function instanceConsoleUrl(region: string, instanceId: string): string {
  const [, project, path] =
    /^projects\/([^/]+)\/(zones\/[\w-]+\/instances\/[\w-]+)$/.exec(instanceId) ?? [];
  if (project)
    return `https://console.cloud.google.com/compute/instancesDetail/${path}?${new URLSearchParams({ project })}`;
  const query = new URLSearchParams({ region });
  const fragment = `InstanceDetails:instanceId=${encodeURIComponent(instanceId)}`;
  return `https://console.aws.amazon.com/ec2/home?${query}#${fragment}`;
}
