package store

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"shoal/catalog/merge"
	"shoal/catalog/sqlerr"
)

const secret = "a cluster secret for tests, and long enough"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := Open(Config{Dir: dir, Secret: secret, Builtin: []Catalog{{Name: "memory", Connector: "memory"}}})
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

// changed returns a function that checks the outcome of an operation.
func changed(t testing.TB, want bool) func(Result, error) {
	return func(r Result, err error) {
		t.Helper()
		if err != nil || r != (Result{Changed: want}) {
			t.Fatalf("got %+v, %v; want Changed = %v", r, err, want)
		}
	}
}

func lake(location string) Catalog {
	return Catalog{Name: "Lake", Connector: "files", Properties: map[string]string{"Location": location}}
}

func view(schema, name, sql string) View {
	return View{Catalog: "LAKE", Schema: schema, Name: name, SQL: sql, DefaultCatalog: "memory", DefaultSchema: "main"}
}

// founded returns a store with the catalog Lake and the view main.v in it.
func founded(t testing.TB, dir string) *Store {
	t.Helper()
	s := open(t, dir)
	_, err := s.Found("")
	check(t, err)
	changed(t, true)(s.CreateCatalog(t.Context(), lake("/a"), Fail))
	changed(t, true)(s.CreateView(t.Context(), view("main", "v", "SELECT 1"), Fail))
	return s
}

func swap(t *testing.T, a, b *Store) {
	t.Helper()
	check(t, a.Receive(b.Missing(a.Snapshot().Vector(), MaxChangeSize)))
	check(t, b.Receive(a.Missing(b.Snapshot().Vector(), MaxChangeSize)))
}

func TestCatalogs(t *testing.T) {
	s, ctx := founded(t, ""), t.Context()
	before := s.Snapshot()
	first, _ := before.Catalog("lake")

	changed(t, false)(s.CreateCatalog(ctx, lake("/ignored"), Keep))
	changed(t, true)(s.AlterCatalog(ctx, "lake", map[string]string{"READ_only": "true", "x": "1"}, nil))
	changed(t, true)(s.AlterCatalog(ctx, "lake", nil, []string{"X"}))
	got, _ := s.Snapshot().Catalog("LAKE")
	if got.Name != "Lake" || got.ID != first.ID || got.Revision == first.Revision ||
		!maps.Equal(got.Properties, map[string]string{"location": "/a", "read_only": "true"}) {
		t.Errorf("altered to %+v", got)
	}

	changed(t, true)(s.CreateCatalog(ctx, lake("/b"), Replace))
	if got, _ = s.Snapshot().Catalog("lake"); !maps.Equal(got.Properties, map[string]string{"location": "/b"}) || len(s.Snapshot().Views("lake")) != 1 {
		t.Errorf("replaced by %+v", got)
	}

	changed(t, true)(s.DropCatalog(ctx, "lake", false))
	changed(t, false)(s.DropCatalog(ctx, "lake", true))
	changed(t, true)(s.CreateCatalog(ctx, Catalog{Name: "lake", Connector: "tpcds"}, Fail))
	changed(t, true)(s.AlterCatalog(ctx, "lake", map[string]string{"x": "1"}, nil))
	now := s.Snapshot()
	if all := now.Catalogs(); len(all) != 2 || all[0].ID == first.ID || !all[1].Builtin || now.Views("lake") != nil || now.Conflicts() != nil {
		t.Errorf("made again: %+v with %+v and %+v", all, now.Views("lake"), now.Conflicts())
	}

	first.Properties["location"] = "scribbled"
	if old, _ := before.Catalog("lake"); old.Properties["location"] != "/a" || len(before.Views("lake")) != 1 {
		t.Errorf("an old snapshot now has %+v", old)
	}
}

func TestViews(t *testing.T) {
	s, ctx := founded(t, ""), t.Context()
	for _, v := range []View{view("a.b", "c", "1"), view("A", "b.c", "2"), view("a", "B", "3"), {Catalog: "memory", Schema: "main", Name: "v"}} {
		changed(t, true)(s.CreateView(ctx, v, Fail))
	}
	changed(t, false)(s.CreateView(ctx, view("a", "b", "ignored"), Keep))
	changed(t, true)(s.CreateView(ctx, view("a", "B", "4"), Replace))
	changed(t, true)(s.DropView(ctx, "lake", "MAIN", "V", false))
	changed(t, false)(s.DropView(ctx, "lake", "main", "v", true))
	changed(t, false)(s.DropView(ctx, "nowhere", "main", "v", true))

	var listed []string
	for _, v := range s.Snapshot().Views("lake") {
		listed = append(listed, strings.Join([]string{v.Catalog, v.Schema, v.Name, v.SQL, v.DefaultCatalog, v.DefaultSchema}, " "))
	}
	if want := []string{"Lake a B 4 memory main", "Lake A b.c 2 memory main", "Lake a.b c 1 memory main"}; !reflect.DeepEqual(listed, want) {
		t.Errorf("listed %q", listed)
	}
	if _, ok := s.Snapshot().View("Memory", "Main", "V"); !ok {
		t.Error("the view in a built-in catalog is missing")
	}
}

func TestRefusedOperationsChangeNothing(t *testing.T) {
	s, ctx := founded(t, ""), t.Context()
	before := s.Snapshot()
	refused := func(code sqlerr.Code, text string) func(Result, error) {
		return func(_ Result, err error) {
			t.Helper()
			if !sqlerr.Is(err, code) || !strings.Contains(err.Error(), text) || s.Snapshot() != before {
				t.Errorf("got %v; want %s with %q", err, code, text)
			}
		}
	}
	refused(sqlerr.DuplicateObject, `"Lake" already exists`)(s.CreateCatalog(ctx, lake("/b"), Fail))
	refused(sqlerr.ReadOnly, "built in")(s.CreateCatalog(ctx, Catalog{Name: "Memory", Connector: "files"}, Replace))
	refused(sqlerr.ReadOnly, "built in")(s.DropCatalog(ctx, "memory", true))
	refused(sqlerr.InvalidDefinition, "empty")(s.CreateCatalog(ctx, Catalog{Connector: "files"}, Fail))
	refused(sqlerr.InvalidDefinition, "UTF-8")(s.CreateCatalog(ctx, lake("\xff"), Replace))
	refused(sqlerr.InvalidDefinition, "twice")(s.AlterCatalog(ctx, "lake", map[string]string{"a": "1", "A": "2"}, nil))
	refused(sqlerr.UndefinedCatalog, `did you mean "lake"`)(s.AlterCatalog(ctx, "lakes", nil, nil))
	refused(sqlerr.UndefinedCatalog, "does not exist")(s.DropCatalog(ctx, "pond", false))
	refused(sqlerr.UndefinedCatalog, "does not exist")(s.CreateView(ctx, View{Catalog: "pond", Schema: "s", Name: "v"}, Fail))
	refused(sqlerr.DuplicateObject, "already exists")(s.CreateView(ctx, view("main", "V", ""), Fail))
	refused(sqlerr.InvalidDefinition, "NUL")(s.CreateView(ctx, view("a\x00b", "c", ""), Fail))
	refused(sqlerr.LimitExceeded, "255")(s.CreateView(ctx, view("main", strings.Repeat("n", 256), ""), Fail))
	refused(sqlerr.LimitExceeded, "limit")(s.CreateView(ctx, view("main", "w", strings.Repeat(" ", MaxChangeSize)), Fail))
	refused(sqlerr.UndefinedTable, "does not exist")(s.DropView(ctx, "lake", "main", "w", false))
}

func TestFoundingHappensOnce(t *testing.T) {
	s := open(t, "")
	id, err := s.Found("first")
	check(t, err)
	key, _ := s.Snapshot().SigningKey()
	if again, err := s.Found("second"); id == "" || again != id || err != nil {
		t.Errorf("founded %q, then %q, %v", id, again, err)
	}

	other := open(t, "")
	swap(t, s, other)
	if got, _ := other.Snapshot().VerifyingKey(key.ID); len(key.Secret) != keySize || !bytes.Equal(got.Secret, key.Secret) {
		t.Error("peers have different signing keys")
	}
	if _, ok := other.Snapshot().VerifyingKey(s.Snapshot().keyring.current[useSealing]); ok {
		t.Error("the sealing key was handed out")
	}
	if user, err := other.Authenticate(t.Context(), "Admin", "first"); err != nil || !user.Admin || user.Name != AdminName {
		t.Errorf("logged in as %+v, %v", user, err)
	}
	for _, login := range [][2]string{{AdminName, "second"}, {AdminName, ""}, {"nobody", ""}} {
		if _, err := other.Authenticate(t.Context(), login[0], login[1]); !sqlerr.Is(err, sqlerr.InvalidCredentials) {
			t.Errorf("%q: %v", login, err)
		}
	}

	before := s.Snapshot()
	if s.Receive(founded(t, "").Missing(nil, MaxChangeSize)) == nil || s.Snapshot() != before {
		t.Error("merged with another mesh")
	}
}

func TestConcurrentCreatesKeepTheLoser(t *testing.T) {
	a, b, ctx := founded(t, ""), open(t, ""), t.Context()
	swap(t, a, b)
	shop := func(readOnly string) Catalog {
		return Catalog{Name: "shop", Connector: "postgresql", Properties: map[string]string{"password": "hush", "read_only": readOnly}}
	}
	changed(t, true)(a.CreateCatalog(ctx, shop("true"), Fail))
	changed(t, true)(b.CreateCatalog(ctx, shop("false"), Fail))
	changed(t, true)(b.CreateView(ctx, View{Catalog: "shop", Schema: "s", Name: "v", SQL: "SELECT 2"}, Fail))
	swap(t, a, b)
	for _, s := range []*Store{a, b} {
		var got []string
		for _, c := range s.Snapshot().Conflicts() {
			got = append(got, c.Kind+" "+c.Name+" "+c.Definition)
		}
		if want := []string{"catalog shop USING postgresql WITH (password = '***', read_only = 'false')", "view shop.s.v SELECT 2"}; !reflect.DeepEqual(got, want) {
			t.Errorf("conflicts: %q", got)
		}
	}

	changed(t, true)(a.AlterCatalog(ctx, "shop", nil, nil))
	changed(t, true)(b.DropCatalog(ctx, "shop", false))
	if _, ok := b.Snapshot().Catalog("shop"); ok || a.Snapshot().Conflicts() != nil || b.Snapshot().Conflicts() != nil {
		t.Error("the loser outlived a decision about its name")
	}
}

func TestWhatANewerReleaseWritesIsKept(t *testing.T) {
	dir := t.TempDir()
	s := founded(t, dir)
	encode := func(v any) []byte {
		data, err := cbor.Marshal(v)
		check(t, err)
		return data
	}
	c, _ := s.Snapshot().Catalog("lake")
	w, _ := s.Snapshot().target(viewKey(c, "main", "v"))
	w.Body = encode(map[string]string{"Schema": "main", "Name": "v", "SQL": "SELECT 1", "Owner": "ann"})
	newer := encode(struct {
		merge.Change
		Signature string
	}{s.Snapshot().state.Next("newer", 0, w, merge.Write{ID: "p", Key: merge.Key{Kind: "pool"}, Body: encode(7)}), "signed"})
	have := s.Snapshot().Vector()
	check(t, s.Receive([][]byte{newer}))
	check(t, s.Close())

	s = open(t, dir)
	if passed := s.Missing(have, 1); len(passed) != 1 || !bytes.Equal(passed[0], newer) {
		t.Error("the change is not passed on as it came")
	}
	changed(t, true)(s.CreateView(t.Context(), view("main", "v", "SELECT 2"), Replace))
	v, _ := s.Snapshot().state.Get(w.Key)
	if body := verified(decode[map[string]string](v)); body["Owner"] != "ann" || body["SQL"] != "SELECT 2" {
		t.Errorf("replaced by %v", body)
	}
}

func TestRedacted(t *testing.T) {
	for _, c := range [][3]string{
		{"password", "hush", "***"},
		{"secret_access_key", "hush", "***"},
		{"password_file", "/run/db", "/run/db"},
		{"url", "postgres://app@db:5432/shop", "postgres://app@db:5432/shop"},
		{"url", "postgres://app:h@s/h@db:5432/shop", "postgres://app:***@db:5432/shop"},
		{"url", "postgres://db/shop?password=hush&x=1", "postgres://db/shop?password=***&x=1"},
		{"url", "host=db password='hu sh' user=app", "host=db password=*** user=app"},
	} {
		if got := (Catalog{Properties: map[string]string{c[0]: c[1]}}).Redacted()[c[0]]; got != c[2] {
			t.Errorf("%s = %q is shown as %q", c[0], c[1], got)
		}
	}
}

func BenchmarkCreateAndLookUpView(b *testing.B) {
	s := founded(b, "")
	for i := 0; b.Loop(); i++ {
		name := fmt.Sprint(i)
		changed(b, true)(s.CreateView(b.Context(), view("main", name, "SELECT 1"), Fail))
		s.Snapshot().View("lake", "main", name)
	}
}
