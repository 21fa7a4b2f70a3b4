/** The page of an instance in the AWS console. */
export function instanceConsoleUrl(region: string, instanceId: string): string {
  const query = new URLSearchParams({ region });
  const fragment = `InstanceDetails:instanceId=${encodeURIComponent(instanceId)}`;
  return `https://console.aws.amazon.com/ec2/home?${query}#${fragment}`;
}
