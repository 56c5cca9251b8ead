package flightsql

import (
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/flight"

	"shoal/catalog/sqlerr"
	"shoal/catalog/store"
)

// A backup of the catalog travels in the bodies of an exchange, since it may be larger than a
// message. The first message's descriptor names the call, and an import's options and outcome are JSON metadata.
const (
	exportCall = "ExportCatalog"
	importCall = "ImportCatalog"

	backupChunkSize = 1 << 20
)

type importOptions struct {
	Replace bool
	Keys    []store.BackupKey
}

func (s service) DoExchange(stream flight.FlightService_DoExchangeServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	switch call := string(first.GetFlightDescriptor().GetCmd()); {
	case call != exportCall && call != importCall:
		return s.FlightServer.DoExchange(stream)
	case !callerOf(stream.Context()).user.Admin:
		return sqlerr.New(sqlerr.PermissionDenied, "only an administrator may export or import the catalog")
	case call == exportCall:
		return s.handler.exportCatalog(stream)
	}
	return s.handler.importCatalog(first.AppMetadata, stream)
}

func (h *handler) exportCatalog(stream flight.FlightService_DoExchangeServer) error {
	backup, err := h.Engine.Store.Snapshot().Export()
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(backup, backupChunkSize) {
		if err := stream.Send(&flight.FlightData{DataBody: chunk}); err != nil {
			return err
		}
	}
	return nil
}

func (h *handler) importCatalog(metadata []byte, stream flight.FlightService_DoExchangeServer) error {
	var options importOptions
	if err := json.Unmarshal(metadata, &options); err != nil {
		return sqlerr.New(sqlerr.InvalidArgument, "the options of the import are malformed: %v", err)
	}
	var backup []byte
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if err := store.CheckBackupSize(len(backup) + len(chunk.DataBody)); err != nil {
			return err
		}
		backup = append(backup, chunk.DataBody...)
	}
	ifExists := store.Keep
	if options.Replace {
		ifExists = store.Replace
	}
	imported, err := h.Engine.Store.Import(stream.Context(), backup, ifExists, options.Keys...)
	if err != nil {
		return err
	}
	outcome, err := json.Marshal(imported)
	if err != nil {
		return err
	}
	return stream.Send(&flight.FlightData{AppMetadata: outcome})
}
