package flightsql_test

import (
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/flight"

	"shoal/catalog/store"
	"shoal/catalog/store/storetest"
)

// asNewUser returns c with the login of a user who is no administrator.
func (c client) asNewUser(name string) client {
	other := must(store.Open(store.Config{Secret: c.config.Secret}))
	must(other.Found("pw"))
	storetest.AddUser(c.t, other, name)
	stream := must(c.Client.Client.DoExchange(c.ctx))
	must(0, stream.Send(&flight.FlightData{FlightDescriptor: &flight.FlightDescriptor{Cmd: []byte("ImportCatalog")}, AppMetadata: []byte("{}")}))
	must(0, stream.Send(&flight.FlightData{DataBody: must(other.Snapshot().Export())}))
	must(0, stream.CloseSend())
	must(stream.Recv())
	c.ctx = must(c.Client.Client.AuthenticateBasicToken(c.t.Context(), name, "pw"))
	return c
}

func TestATicketIsItsUsersAlone(t *testing.T) {
	clients := start(t, 2)
	home, away := clients[0], clients[1]
	ann := away.asNewUser("ann")
	ann.want(ann.run("SELECT 1"), "1")

	const refusal = "error: belongs to another user"
	read, write := must(home.Execute(home.ctx, "SELECT 2")), must(away.Execute(away.ctx, "CREATE VIEW memory.default.v AS SELECT 3 AS n"))
	for _, info := range []*flight.FlightInfo{read, write} {
		ann.want(ann.fetch(info, nil), refusal)
		_, err := ann.CancelFlightInfo(ann.ctx, &flight.CancelFlightInfoRequest{Info: info})
		ann.want(fmt.Sprint(err), refusal)
	}
	ann.want(ann.fetch(must(away.Prepare(away.ctx, "SELECT 4")).Execute(ann.ctx)), refusal)
	away.want(away.fetch(read, nil), "2")
}

func TestOnlyAnAdministratorChangesTheMembers(t *testing.T) {
	ann := start(t, 1)[0].asNewUser("ann")
	for _, action := range []string{"DrainMember", "ForgetMember"} {
		err := flight.ReadUntilEOF(must(ann.Client.Client.DoAction(ann.ctx, &flight.Action{Type: action, Body: []byte("absent")})))
		ann.want(fmt.Sprint(err), "error: only an administrator")
	}
}
