package shoal

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow/flight"
)

const backupChunkSize = 1 << 20

// ImportOptions adjust [Client.ImportCatalog].
type ImportOptions struct {
	// Replace overwrites objects that exist, users' passwords included.
	Replace bool
	// Keys open backups from meshes with other cluster secrets.
	Keys [][32]byte
}

// Imported is the outcome of [Client.ImportCatalog].
type Imported struct {
	Written int    // objects that were created or replaced
	Kept    int    // objects that were left as they are, since their names were taken
	Warning string // if not empty: fewer than a majority of peers have the changes
}

// ExportCatalog returns a backup of the catalog, sealed with the cluster secret.
func (c *Client) ExportCatalog(ctx context.Context) (backup []byte, err error) {
	err = c.exchange(ctx, "ExportCatalog", nil, nil, func(data *flight.FlightData) error {
		backup = append(backup, data.DataBody...)
		return nil
	})
	return backup, err
}

// ImportCatalog creates the objects in a backup, all or none.
func (c *Client) ImportCatalog(ctx context.Context, backup io.Reader, options ImportOptions) (done Imported, err error) {
	metadata, err := json.Marshal(options)
	if err != nil {
		return done, err
	}
	err = c.exchange(ctx, "ImportCatalog", metadata, backup, func(data *flight.FlightData) error {
		return json.Unmarshal(data.AppMetadata, &done)
	})
	return done, err
}

// exchange makes a call to the current peer, and no other. It sends body unless that is nil, and hands each message of the answer to receive.
func (c *Client) exchange(ctx context.Context, call string, metadata []byte, body io.Reader, receive func(*flight.FlightData) error) error {
	first := &flight.FlightData{FlightDescriptor: &flight.FlightDescriptor{Type: flight.DescriptorCMD, Cmd: []byte(call)}, AppMetadata: metadata}
	return c.onCurrent(ctx, func(ctx context.Context, peer *conn) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stream, err := peer.Client.Client.DoExchange(ctx)
		if err != nil {
			return translate(err)
		}
		if err := send(stream, first, body); err != nil {
			return err
		}
		for {
			data, err := stream.Recv()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return translate(err)
			}
			if err := receive(data); err != nil {
				return err
			}
		}
	})
}

// send fails only if body does. When the stream does, the next receive says why.
func send(stream flight.FlightService_DoExchangeClient, first *flight.FlightData, body io.Reader) error {
	err := stream.Send(first)
	for body != nil && err == nil {
		chunk, readErr := io.ReadAll(io.LimitReader(body, backupChunkSize))
		if readErr != nil {
			return readErr
		} else if len(chunk) == 0 {
			break
		}
		err = stream.Send(&flight.FlightData{DataBody: chunk})
	}
	return stream.CloseSend()
}
