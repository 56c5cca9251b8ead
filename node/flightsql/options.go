package flightsql

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/flight"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"shoal/catalog/sqlerr"
)

func (h *handler) SetSessionOptions(ctx context.Context, request *flight.SetSessionOptionsRequest) (*flight.SetSessionOptionsResult, error) {
	state, err := h.state(ctx)
	if err != nil {
		return nil, err
	}
	result := &flight.SetSessionOptionsResult{Errors: map[string]*flight.SetSessionOptionsResultError{}}
	for _, name := range slices.Sorted(maps.Keys(request.SessionOptions)) { // the catalog comes before the schema
		change, err := h.Engine.Option(ctx, state, name, optionText(request.SessionOptions[name]))
		if sqlerr.Is(err, sqlerr.UndefinedObject) {
			result.Errors[name] = &flight.SetSessionOptionsResultError{Value: flight.SetSessionOptionsResultErrorInvalidName}
		} else if err != nil {
			result.Errors[name] = &flight.SetSessionOptionsResultError{Value: flight.SetSessionOptionsResultErrorInvalidValue}
		} else if state, err = h.change(ctx, change); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// optionText returns "" for the absent value, which restores a default.
func optionText(option *flight.SessionOptionValue) string {
	switch v := option.GetOptionValue().(type) {
	case *pb.SessionOptionValue_BoolValue:
		return fmt.Sprint(v.BoolValue)
	case *pb.SessionOptionValue_Int64Value:
		return fmt.Sprint(v.Int64Value)
	case *pb.SessionOptionValue_DoubleValue:
		return fmt.Sprint(v.DoubleValue)
	case *pb.SessionOptionValue_StringListValue_:
		return fmt.Sprint(v.StringListValue.GetValues())
	}
	return option.GetStringValue()
}

func (h *handler) GetSessionOptions(ctx context.Context, _ *flight.GetSessionOptionsRequest) (*flight.GetSessionOptionsResult, error) {
	state, err := h.state(ctx)
	if err != nil {
		return nil, err
	}
	options := map[string]*flight.SessionOptionValue{}
	for name, value := range state.Options() {
		options[name] = &flight.SessionOptionValue{OptionValue: &pb.SessionOptionValue_StringValue{StringValue: value}}
	}
	return &flight.GetSessionOptionsResult{SessionOptions: options}, nil
}

// CloseSession does nothing for JDBC, which sends it after any failed attempt at a location, and goes on.
func (h *handler) CloseSession(ctx context.Context, _ *flight.CloseSessionRequest) (*flight.CloseSessionResult, error) {
	if c := callerOf(ctx); c.Carried == nil && agentOf(ctx) != jdbcAgent {
		h.Sessions.Close(ctx, c.Kept)
	}
	return &flight.CloseSessionResult{Status: flight.CloseSessionResultClosed}, nil
}
