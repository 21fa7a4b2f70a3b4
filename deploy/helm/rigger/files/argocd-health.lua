-- Argo CD's health check for a CloudResource.
if obj.status == nil or obj.status.conditions == nil or obj.status.observedGeneration ~= obj.metadata.generation then
  return { status = "Progressing", message = "The controller has not seen this version yet." }
end

local healths = { Ready = "Healthy", Stalled = "Degraded", Reconciling = "Progressing" }
for _, condition in ipairs(obj.status.conditions) do
  if condition.status == "True" and healths[condition.type] ~= nil then
    local waits = condition.reason == "AwaitingApproval" or condition.reason == "AwaitingMerge"
    return { status = waits and "Suspended" or healths[condition.type], message = condition.message }
  end
end
return { status = "Progressing", message = "The controller has given no verdict." }
