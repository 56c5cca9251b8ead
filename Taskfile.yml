version: "3"

# The product is built, vetted and linted without cgo, so the three share one set
# of compiled packages. Only the race detector and e2e (DuckDB) need a C compiler.

vars:
  GOLANGCI_VERSION: v2.16.0
  TOOLS: "{{.ROOT_DIR}}/.cache/golangci-lint-{{.GOLANGCI_VERSION}}"
  VENVS: "{{.ROOT_DIR}}/.cache/python"
  TRINO: '{{.TRINO | default (printf "%s/.cache/trino" .ROOT_DIR)}}'
  # Trino listens on every interface, so it gets a network that has only loopback.
  LOOPBACK_ONLY: unshare --map-root-user --net sh -c 'ip link set lo up && exec "$0" "$@"'

tasks:
  test:
    desc: Run every check
    cmds:
      - task: lint
      - go test -race -tags invariants ./...
      - task: e2e

  quick:
    desc: Run the unit tests, without the race detector
    cmd: CGO_ENABLED=0 go test -short -tags invariants ./...

  lint:
    desc: Check format, modules and import order, then vet and lint all code
    deps: [golangci-lint, {task: venv, vars: {GROUP: lint}}]
    cmds:
      - unformatted=$(gofmt -l .) && echo "$unformatted" && test -z "$unformatted"
      - go mod tidy -diff
      - go -C e2e mod tidy -diff
      - go -C e2e test -count=1 ./layout
      - CGO_ENABLED=0 go vet -tags invariants ./...
      - CGO_ENABLED=0 "{{.TOOLS}}/golangci-lint" run ./...
      - go -C e2e vet ./...
      - cd e2e && "{{.TOOLS}}/golangci-lint" run ./...
      - cd e2e/bench && "{{.VENVS}}/lint/bin/ruff" format --no-cache --diff && "{{.VENVS}}/lint/bin/ruff" check --no-cache
      - cd e2e/bench && "{{.VENVS}}/lint/bin/mypy" --cache-dir "{{.VENVS}}/mypy" .

  e2e:
    desc: Test real processes against DuckDB (task e2e -- -run TestTPCH/embedded)
    dir: e2e
    cmd: go test -count=1 -timeout 20m ./... {{.CLI_ARGS}}

  trino:
    desc: Hold the SQL test files against a real Trino, and compare function names (task trino ONLY=area/file)
    dir: e2e
    deps: [trino-server]
    cmd: >-
      go test -count=1 -timeout 2h -v ./slt
      -exec {{shellQuote .LOOPBACK_ONLY}}
      -trino {{shellQuote .TRINO}} -run {{printf "TestTrino/sql/%s|TestTrino/functions" (.ONLY | default "") | shellQuote}}

  random:
    desc: Compare 100,000 random queries with DuckDB (task random QUERIES=1000 SEED=7)
    dir: e2e
    cmd: go test -count=1 -timeout 2h -v -run TestRandomQueries . -queries {{.QUERIES | default 100000}} -seed {{.SEED | default 0}}

  drivers:
    desc: Test values and failover with the stock ADBC and JDBC drivers; needs Python, a JDK and Maven
    dir: e2e
    cmd: go test -count=1 -v -run TestStockDrivers . -drivers

  soak:
    desc: Check that 10,000 queries, with cancels and vanished clients, leak nothing
    dir: e2e
    cmd: SHOAL_TEST_QUERIES=10000 go test -count=1 -timeout 60m -v -run TestNothingLeaks .

  memory:
    desc: Check answers and resident memory on TPC-DS under a small limit (task memory SCALE=1)
    dir: e2e
    cmd: SHOAL_MEMORY_SCALE={{.SCALE | default 10}} go test -count=1 -timeout 2h -v -run TestMemoryTarget .

  bench:
    desc: Time Shoal beside DuckDB, DataFusion, Trino or Spark (task bench -- -h lists the flags)
    dir: e2e
    env:
      SHOAL_PYTHON: "{{.VENVS}}/rivals/bin/python"
      SHOAL_TRINO: "{{.TRINO}}"
    cmds:
      - task: venv
        vars: {GROUP: rivals}
        if: '{{regexMatch "datafusion|spark|pyarrow" .CLI_ARGS}}'
      - task: trino-server
        if: '{{contains "trino" .CLI_ARGS}}'
      - go -C .. mod download # while there is a network
      - go run {{if regexMatch "trino|spark" .CLI_ARGS}}-exec {{shellQuote .LOOPBACK_ONLY}}{{end}} ./bench {{.CLI_ARGS}}

  bench:service:
    desc: Measure start-up and small queries beside Trino, 64 clients, and scaling (task bench:service -- -h)
    dir: e2e
    deps: [trino-server]
    env:
      SHOAL_TRINO: "{{.TRINO}}"
    cmds:
      - go -C .. mod download # while there is a network
      - go run -exec {{shellQuote .LOOPBACK_ONLY}} ./bench/service {{.CLI_ARGS}}

  bench:faults:
    desc: Time queries that lose a peer or have a slow one; needs root or a cgroup (task bench:faults -- -h)
    dir: e2e
    cmd: go run ./bench/faults {{.CLI_ARGS}}

  chaos:
    desc: Kill, freeze, restart and partition real peers 1,000 times under load (task chaos -- -h)
    dir: e2e
    cmd: go run ./chaos {{.CLI_ARGS}}

  golden:
    desc: Rewrite the golden files, for review with git diff
    vars:
      PACKAGES:
        sh: go list -f '{{`{{.ImportPath}} {{.TestImports}} {{.XTestImports}}`}}' ./... | awk '/ .*\/golden[] ]/ { print $1 }'
    cmd: CGO_ENABLED=0 go test -tags invariants {{catLines .PACKAGES}} -update

  fuzz:
    desc: Run each fuzz test for a while (task fuzz TIME=5m)
    env:
      CGO_ENABLED: "0"
    cmd: |
      set -e
      for package in $(go list ./...); do
        for name in $(go test -tags invariants -list '^Fuzz' "$package"); do
          case $name in Fuzz*)
            go test -tags invariants -run '^$' -fuzz "^$name\$" -fuzzminimizetime 1x -fuzztime {{.TIME | default "30s"}} "$package"
          esac
        done
      done

  build:
    desc: Build bin/shoal
    cmd: CGO_ENABLED=0 go build -o bin/ ./cli/shoal

  golangci-lint:
    internal: true
    status:
      - test -x "{{.TOOLS}}/golangci-lint"
    cmd: GOBIN="{{.TOOLS}}" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@{{.GOLANGCI_VERSION}}

  venv:
    internal: true
    label: venv-{{.GROUP}}
    sources: [e2e/bench/pyproject.toml]
    generates: ["{{.VENVS}}/{{.GROUP}}/pyvenv.cfg"]
    cmds:
      - python3 -m venv "{{.VENVS}}/{{.GROUP}}"
      - '"{{.VENVS}}/{{.GROUP}}/bin/pip" install --quiet --group e2e/bench/pyproject.toml:{{.GROUP}}'

  trino-server:
    internal: true
    status:
      - test -d "{{.TRINO}}/opt/trino-server"
    cmd: micromamba create --yes --prefix "{{.TRINO}}" --channel conda-forge trino-server=434
