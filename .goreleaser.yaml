# goreleaser release --snapshot --clean leaves archives and packages in dist/.
version: 2
project_name: strata

before:
  hooks:
    - go run ./internal/release .release

builds:
  - env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X strata/internal/cli.version={{.Version}}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - README.md
      - CHANGELOG.md
      - LICENSE
      - CONTRIBUTING.md
      - docs/*
      - screenshots/*
      - {src: .release/LIBRARIES, strip_parent: true}
      - {src: .release/man/*, dst: man, strip_parent: true}
      - {src: .release/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    maintainer: The strata authors
    description: Terminal explorer for Parquet, ORC, Avro and other data files, down to the bit
    license: MIT
    section: utils
    contents:
      - {src: .release/man/*, dst: /usr/share/man/man1/}
      - {src: .release/completions/strata.bash, dst: /usr/share/bash-completion/completions/strata}
      - {src: .release/completions/_strata, dst: /usr/share/zsh/vendor-completions/_strata}
      - {src: .release/completions/strata.fish, dst: /usr/share/fish/vendor_completions.d/strata.fish}
      - {src: .release/LIBRARIES, dst: /usr/share/doc/strata/LIBRARIES}
      - {src: LICENSE, dst: /usr/share/doc/strata/copyright}
      - {src: "*.md", dst: /usr/share/doc/strata/}
      - {src: docs/*, dst: /usr/share/doc/strata/docs/}
      - {src: screenshots/*, dst: /usr/share/doc/strata/screenshots/}

changelog:
  disable: true
