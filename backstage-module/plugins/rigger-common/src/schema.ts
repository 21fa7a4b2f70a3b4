export interface components {
  schemas: {
    Approval: {
      kind: "confirmation" | "review";
      reasons: string[];
      plan_digest: string;
      expires_at: string;
      decision?: "approved" | "rejected";
      decided_by?: string;
      decided_at?: string;
      comment?: string;
    };
    AttributeChange: {
      path: string;
      before?: unknown;
      after?: unknown;
      unknown?: boolean;
      sensitive?: boolean;
      forces_replacement?: boolean;
    };
    AuditEntry: {
      id: number;
      time: string;
      actor: string;
      via: string;
      action: string;
      resource?: string;
      run_id?: string;
      detail?: string;
    };
    BlueprintInfo: {
      name: string;
      digest: string;
      title: string;
      description: string;
      instance_type_input?: string;
      variables: components["schemas"]["Variable"][];
    };
    Caller: {
      user: string;
      groups: string[];
      admin: boolean;
      via: string;
    };
    Change: {
      address: string;
      type: string;
      action: "create" | "update" | "replace" | "delete" | "import";
      attributes?: components["schemas"]["AttributeChange"][];
    };
    Choices: {
      regions: string[];
      blueprints: string[];
      instance_types: components["schemas"]["InstanceType"][];
      max_ttl?: string;
      review_only: boolean;
    };
    Cost: {
      monthly_usd: number;
      approximate?: boolean;
    };
    Decision: {
      plan_digest?: string;
      comment?: string;
    };
    Discovery: {
      account_id: string;
      region: string;
      blueprint: string;
      cloud_id: string;
      name: string;
      tags: { [key: string]: string };
      inputs?: { [key: string]: unknown };
      skipped?: string;
      seen_at: string;
    };
    Drift: {
      status: "none" | "drifted" | "missing" | "unknown";
      checked_at?: string;
      changes?: components["schemas"]["Change"][];
    };
    DriftDecision: {
      decision: string;
      attributes?: string[];
    };
    Error: {
      code: string;
      message: string;
      hint?: string;
      field?: string;
      run_id?: string;
    };
    Event: {
      resource_id: string;
      name: string;
      notification?: components["schemas"]["Notification"];
    };
    InstanceType: {
      name: string;
      cost?: components["schemas"]["Cost"];
    };
    IssuedToken: {
      id: string;
      name: string;
      user: string;
      groups: string[];
      created_at: string;
      expires_at: string;
      revoked_at?: string;
      secret: string;
    };
    LogLine: {
      seq: number;
      time: string;
      level: "info" | "warn" | "error";
      step: string;
      text: string;
    };
    NameCheck: {
      name: string;
      valid: boolean;
      available: boolean;
      owner?: string;
      reason?: string;
      suggestion?: string;
    };
    Notification: {
      recipients: string[];
      topic: "failure" | "expiry" | "drift" | "approval";
      title: string;
      description: string;
      link: string;
      severity: "normal" | "high";
      scope: string;
    };
    Options: {
      preview?: boolean;
      allow_replace?: boolean;
      in_place_only?: boolean;
      cloud_id?: string;
      pull_request?: number;
    };
    OwnerSummary: {
      owner: string;
      resources: number;
      monthly_usd: number;
      unpriced: number;
    };
    Plan: {
      add: number;
      change: number;
      destroy: number;
      import?: number;
      digest: string;
      changes?: components["schemas"]["Change"][];
      cost_before?: components["schemas"]["Cost"];
      cost_after?: components["schemas"]["Cost"];
    };
    Repo: {
      owner?: string;
      name?: string;
    };
    Request: {
      action: string;
      name: string;
      region?: string;
      owner?: string;
      blueprint?: string;
      inputs?: { [key: string]: unknown };
      references?: { [key: string]: string };
      description?: string;
      tags?: string[];
      repo?: components["schemas"]["Repo"];
      ttl?: string;
      schedule?: components["schemas"]["Schedule"];
      protected?: boolean;
      ignore?: string[];
      revision?: number;
      upgrade?: boolean;
      preview?: boolean;
      allow_replace?: boolean;
      cloud_id?: string;
    };
    Resource: {
      id: string;
      name: string;
      region: string;
      account_id: string;
      blueprint: string;
      status: "pending" | "ready" | "stopped" | "failed" | "destroyed" | "released" | "creating" | "updating" | "stopping" | "starting" | "destroying" | "adopting" | "releasing" | "awaiting_approval";
      revision: number;
      owner: string;
      blueprint_digest: string;
      inputs: { [key: string]: unknown };
      sensitive_inputs?: string[];
      references?: { [key: string]: string };
      description: string;
      tags: string[];
      protected: boolean;
      ignore?: string[];
      outputs: { [key: string]: unknown };
      instance_type?: string;
      cost?: components["schemas"]["Cost"];
      depends_on?: string[];
      drift: components["schemas"]["Drift"];
      auto_revert: boolean;
      expires_at?: string;
      schedule?: components["schemas"]["Schedule"];
      scheduled_at?: string;
      repo: components["schemas"]["Repo"];
      repo_url: string;
      catalog_url: string;
      repo_differs?: string[];
      active_run_id?: string;
      last_run_id?: string;
      error?: components["schemas"]["Error"];
      created_by: string;
      created_at: string;
      updated_at: string;
      denied?: { [key: string]: string };
    };
    Revision: {
      number: number;
      owner: string;
      blueprint_digest: string;
      inputs: { [key: string]: unknown };
      sensitive_inputs?: string[];
      references?: { [key: string]: string };
      description: string;
      tags: string[];
      protected: boolean;
      ignore?: string[];
      author: string;
      created_at: string;
    };
    Run: {
      id: string;
      resource_id: string;
      resource_name: string;
      owner: string;
      action: "apply" | "destroy" | "stop" | "start" | "check" | "plan" | "adopt" | "release";
      status: "queued" | "planning" | "awaiting_approval" | "applying" | "succeeded" | "failed" | "cancelled";
      revision: number;
      requester: string;
      via: string;
      background?: boolean;
      options: components["schemas"]["Options"];
      plan?: components["schemas"]["Plan"];
      approval?: components["schemas"]["Approval"];
      error?: components["schemas"]["Error"];
      steps: components["schemas"]["Step"][];
      attempt: number;
      cancelled_by?: string;
      created_at: string;
      started_at?: string;
      applied_at?: string;
      finished_at?: string;
      denied?: { [key: string]: string };
    };
    Schedule: {
      time_zone?: string;
      days?: string[];
      start?: string;
      stop?: string;
    };
    Settings: {
      ttl?: string;
      extend?: string;
      schedule?: components["schemas"]["Schedule"];
      auto_revert?: boolean;
    };
    Spec: {
      owner: string;
      blueprint_digest: string;
      inputs: { [key: string]: unknown };
      sensitive_inputs?: string[];
      references?: { [key: string]: string };
      description: string;
      tags: string[];
      protected: boolean;
      ignore?: string[];
    };
    StateVersion: {
      version: number;
      serial: number;
      size: number;
      source: "terraform" | "rescued" | "restored" | "rejected";
      run_id?: string;
      created_at: string;
    };
    Step: {
      name: string;
      attempt: number;
      started_at: string;
      finished_at?: string;
      failed?: boolean;
    };
    Stray: {
      account_id: string;
      region: string;
      type: string;
      cloud_id: string;
      resource_id: string;
      first_seen: string;
    };
    Submission: {
      resource: components["schemas"]["Resource"];
      run: components["schemas"]["Run"];
      pull_request_url?: string;
    };
    Token: {
      id: string;
      name: string;
      user: string;
      groups: string[];
      created_at: string;
      expires_at: string;
      revoked_at?: string;
    };
    TokenRequest: {
      name: string;
      ttl?: string;
      user?: string;
      groups?: string[];
    };
    Variable: {
      name: string;
      type: string;
      description: string;
      default?: unknown;
      required: boolean;
      sensitive: boolean;
    };
  };
}
