version: "2"

formatters:
  enable: [gofmt]

linters:
  enable: [depguard, errorlint, gocritic, gosmopolitan, misspell, nolintlint, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      locale: UK
      # Names that come from libraries and file formats.
      ignore-rules: [ect, color, colors, marshaled, initialize, serializer, deserializer]
    gosmopolitan:
      watch-for-scripts: [Ogham]
    revive:
      rules:
        - name: exported
        - name: unused-parameter
        - name: indent-error-flow
        - name: redefines-builtin-id
    depguard:
      # Imports run one way: cli → ui → views → analysis → table → layout → source, and cli → decoders → table.
      rules:
        source:
          files: ["**/internal/source/*.go", "**/internal/text/*.go", "**/decoders/encodings/*.go", "**/decoders/codecs/*.go"]
          list-mode: lax
          allow: [strata/internal/memory]
          deny: [{pkg: strata/, desc: these packages are at the bottom}]
        store:
          files: ["**/internal/store/*.go"]
          list-mode: lax
          allow: [strata/internal/source]
          deny: [{pkg: strata/, desc: store stands only on source}]
        layout:
          files: ["**/layout/*.go"]
          list-mode: lax
          allow: [strata/internal/source, strata/internal/text]
          deny: [{pkg: strata/, desc: layout stands only on source}]
        table:
          files: ["**/internal/table/*.go", "**/theme/*.go"]
          list-mode: lax
          allow: [strata/layout, strata/internal/memory, strata/internal/source, strata/internal/text, strata/decoders/encodings, strata/decoders/codecs]
          deny: [{pkg: strata/, desc: table and theme stand on layout}]
        predicate:
          files: ["**/internal/predicate/*.go", "!$test"]
          list-mode: lax
          allow: [strata/internal/memory, strata/internal/table, strata/internal/text, strata/decoders/encodings]
          deny: [{pkg: strata/, desc: predicate stands on table}]
        decoders:
          files: ["**/decoders/**/*.go", "**/decoders/*.go", "!$test"]
          list-mode: lax
          allow: [strata/decoders, strata/internal/memory, strata/internal/table, strata/layout, strata/internal/source, strata/internal/text]
          deny: [{pkg: strata/, desc: decoders stand on table}]
        analysis:
          files: ["**/internal/analysis/*.go", "**/internal/learn/*.go", "**/internal/dataset/*.go", "!$test"]
          list-mode: lax
          allow: [strata/internal/analysis, strata/internal/memory, strata/internal/store, strata/internal/predicate, strata/internal/table, strata/layout, strata/internal/source, strata/internal/text, strata/decoders/encodings, strata/decoders/codecs]
          deny: [{pkg: strata/, desc: analysis stands on table and knows no format}]
        views:
          files: ["**/views/*.go", "**/ui/*.go", "!$test"]
          list-mode: lax
          allow:
            - strata/views
            - strata/theme
            - strata/internal/analysis
            - strata/internal/learn
            - strata/internal/store
            - strata/internal/dataset
            - strata/internal/predicate
            - strata/internal/table
            - strata/layout
            - strata/internal/source
            - strata/internal/text
            - strata/decoders/encodings
            - strata/decoders/codecs
          deny: [{pkg: strata/, desc: views and ui stand on analysis and know no format}]
