import type { components } from './schema';

// The names are those of the Go types; the fields are documented in the OpenAPI document.
type Schemas = components['schemas'];

export type Approval = Schemas['Approval'];
export type AttributeChange = Schemas['AttributeChange'];
export type Batch = Schemas['Batch'];
export type BatchForecast = Schemas['BatchForecast'];
export type BatchItem = Schemas['BatchItem'];
export type BatchRequest = Schemas['BatchRequest'];
export type BlueprintInfo = Schemas['BlueprintInfo'];
export type BlueprintVersion = Schemas['BlueprintVersion'];
export type Breach = Schemas['Breach'];
export type Caller = Schemas['Caller'];
export type Change = Schemas['Change'];
export type Charge = Schemas['Charge'];
export type Compliance = Schemas['Compliance'];
export type Choices = Schemas['Choices'];
export type Comparison = Schemas['Comparison'];
export type Cost = Schemas['Cost'];
export type Decision = Schemas['Decision'];
export type Coverage = Schemas['Coverage'];
export type Delivered = Schemas['Delivered'];
export type Discovery = Schemas['Discovery'];
export type Export = Schemas['Export'];
export type Selection = Schemas['Selection'];
export type Drift = Schemas['Drift'];
export type DriftDecision = Schemas['DriftDecision'];
export type FieldChange = Schemas['FieldChange'];
export type Forecast = Schemas['Forecast'];
export type InstanceType = Schemas['InstanceType'];
export type Invocation = Schemas['Invocation'];
export type LogLine = Schemas['LogLine'];
export type Member = Schemas['Member'];
export type NameCheck = Schemas['NameCheck'];
export type HeldObject = Schemas['HeldObject'];
export type Operation = Schemas['Operation'];
export type Options = Schemas['Options'];
export type Outlook = Schemas['Outlook'];
export type OwnerSummary = Schemas['OwnerSummary'];
export type IssuedPoolToken = Schemas['IssuedPoolToken'];
export type Pool = Schemas['Pool'];
export type Queue = Schemas['Queue'];
export type Worker = Schemas['Worker'];
export type Workforce = Schemas['Workforce'];
export type Finding = Schemas['Finding'];
export type Plan = Schemas['Plan'];
export type Promotion = Schemas['Promotion'];
export type Referent = Schemas['Referent'];
export type Repo = Schemas['Repo'];
export type Request = Schemas['Request'];
export type Resource = Schemas['Resource'];
export type Revision = Schemas['Revision'];
export type Run = Schemas['Run'];
export type Scan = Schemas['Scan'];
export type Schedule = Schemas['Schedule'];
export type Settings = Schemas['Settings'];
export type Shape = Schemas['Shape'];
export type Step = Schemas['Step'];
export type Stray = Schemas['Stray'];
export type AuditEntry = Schemas['AuditEntry'];
export type Webhook = Schemas['Webhook'];
export type WebhookTest = Schemas['WebhookTest'];
export type Snapshot = Schemas['Snapshot'];
export type Snapshots = Schemas['Snapshots'];
export type Submission = Schemas['Submission'];
export type Template = Schemas['Template'];
export type Token = Schemas['Token'];
export type Upgrade = Schemas['Upgrade'];
export type Variable = Schemas['Variable'];

export type Status = Resource['status'];
export type Action = Run['action'];
export type RunStatus = Run['status'];
export type BatchStatus = Batch['status'];
export type ItemStatus = BatchItem['status'];

/** One part of a list. */
export interface Page<T> {
  items: T[];
  next_cursor?: string;
}

/** Which part of a list to read. */
export type Paging = { cursor?: string; limit?: number };

/** Narrows the list of resources, or its summary. */
export type ResourceFilter = {
  owner?: string;
  status?: Status[];
  region?: string;
  blueprint?: string;
  environment?: string;
  /** A name or a reference in the catalog, as is `system`. */
  component?: string;
  system?: string;
  /** That of one version of a blueprint. */
  digest?: string;
  /** The name of the stack whose members are wanted. */
  stack?: string;
  /** Part of the name. */
  q?: string;
  /** Include destroyed and released resources. */
  retired?: boolean;
};

/** Narrows the list of runs. */
export type RunFilter = {
  status?: RunStatus;
  owner?: string;
  previews?: 'true' | 'false';
  /** Whether to have the runs that are items of a batch, or members of a stack's run. */
  items?: 'true' | 'false';
};

/** Narrows the list of batches. */
export type BatchFilter = {
  status?: BatchStatus[];
  kind?: Batch['kind'];
  blueprint?: string;
  /** Only those in which someone is being asked. */
  waiting?: boolean;
};

export type ComplianceFilter = {
  owner?: string;
  environment?: string;
  by?: string;
  effect?: Breach['effect'];
};

export type AuditFilter = {
  actor?: string;
  resource?: string;
  /** `run` matches `run.approve` and the like. */
  action?: string;
  outcome?: string;
  owner?: string;
  run_id?: string;
};

/** Narrows the list of unmanaged objects. */
export type DiscoveryFilter = {
  region?: string;
  /** `instance`, `bucket` or an instance type. A Terraform type, or `all`, lists from the scans by type. */
  type?: string;
  /** `KEY` or `KEY=VALUE`. */
  tag?: string;
  /** An instance id, a bucket's name or an import id. */
  id?: string;
};

/** What happens in a run. `end` comes once and last. */
export type RunEvent =
  | { type: 'log'; line: LogLine }
  | { type: 'run'; run: Run }
  | { type: 'end'; run: Run }
  | { type: 'reconnecting'; error: Error };
