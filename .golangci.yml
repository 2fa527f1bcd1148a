version: "2"

run:
  build-tags: [gms_pure_go, integration, trino]
  timeout: 30m

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - errchkjson
    - errorlint
    - gocritic
    - gosec
    - intrange
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - thelper
    - unconvert
    - usetesting
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    errorlint:
      comparison: false # readers return io.EOF itself
    gosec:
      excludes:
        - G103 # the store copies to and from DuckDB's memory
        - G115 # widths are checked where values enter
        - G204 # tests and the benchmark start the programs that they are about
        - G304 # reading the files that a user names is the job
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      - linters: [errcheck]
        source: "defer .*\\.Close\\(\\)$" # of what was only read
      - linters: [gosec]
        path: _test\.go

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
