export interface Config {
  rigger: {
    /** The address at which Backstage's backend reaches Rigger's API, without `/v1`. */
    baseUrl: string;
  };
}
