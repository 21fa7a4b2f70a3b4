package api

import "github.com/danielgtaylor/huma/v2"

func (s *server) driftRoutes(huma.API) {}
