export interface Config {
  rigger: {
    /** The address at which Backstage's backend reaches Rigger's API, without `/v1`. */
    baseUrl: string;
    catalog?: {
      /** How often the catalog's locations are compared with Rigger's resources. 5 minutes by default. */
      reconcileInterval?: string | { hours?: number; minutes?: number; seconds?: number };
      /** How often the templates of published blueprints are read. 15 seconds by default. */
      templateInterval?: string | { hours?: number; minutes?: number; seconds?: number };
    };
  };
}
