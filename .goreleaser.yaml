# Builds the release archives into dist/. To try it with no tag:
#   goreleaser release --snapshot --clean
version: 2
project_name: panelwatch

builds:
  - env: [CGO_ENABLED=0]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    flags: [-trimpath]
    ldflags: ["-s -w -X panelwatch/internal/cli.release={{.Version}}"]
    mod_timestamp: "{{.CommitTimestamp}}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files: [README.md, CHANGELOG.md, docs/**]

checksum:
  name_template: checksums.txt

changelog:
  disable: true # CHANGELOG.md is written for users

release:
  disable: true # the archives are built, and not uploaded anywhere
