version: "2"
linters:
  default: standard
  enable: [errorlint, lll, misspell, nilerr, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    lll: {line-length: 120, tab-width: 4}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
