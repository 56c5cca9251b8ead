package worker

import (
	"shoal/catalog/sqlerr"
	"shoal/node/exchange"
	"shoal/node/link"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

// routesOf returns the route of each stage's output. It refuses a plan that would
// send rows to a peer where nothing reads them, since its result would be short.
func routesOf(a *link.Assignment) ([]exchange.Route, error) {
	all := a.Query.Plan.Stages
	routes := make([]exchange.Route, len(all))
	for _, stage := range all {
		route := exchange.Route{Output: stage.Output, Producers: len(a.PeersOf(stage)), Readers: make([]int, len(a.Peers))}
		for _, column := range stage.Root.Columns() {
			route.Columns = append(route.Columns, column.Type)
		}
		routes[stage.ID] = route
		for n := range stage.Root.All() {
			receive, ok := n.Op.(*plan.Receive)
			if !ok {
				continue
			}
			input := &routes[receive.Stage]
			if len(a.PeersOf(stage)) < destinations(input) {
				return nil, sqlerr.New(sqlerr.Internal, "stage %d runs on one peer, but reads the %s of stage %d", stage.ID, input.Routing, receive.Stage)
			}
			for peer := range a.PeersOf(stage) {
				input.Readers[peer]++
			}
		}
	}
	result := &routes[len(routes)-1]
	result.Output, result.Final = stages.Output{Routing: stages.Gather}, true
	result.Readers[0] = 1
	return routes, nil
}

// destinations returns how many peers must read a route for all its rows to be seen.
func destinations(route *exchange.Route) int {
	switch route.Routing {
	case stages.Shuffle:
		return len(route.Readers)
	case stages.Stay:
		return route.Producers
	}
	return 1
}
