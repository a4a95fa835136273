site_name: persona-catalog
theme: persona-catalog
plugins:
  - persona-catalog
use_directory_urls: false # so that the site also works from disk
markdown_extensions:
  - codehilite:
      guess_lang: false
validation:
  omitted_files: warn
  anchors: warn
nav:
  - Manual:
      - Tasks:
          - installing.md
          - workflows.md
          - any-repository.md
          - skills.md
          - config.md
          - importing.md
          - pinning.md
          - pinning-in-ci.md
          - team-catalog.md
          - site.md
          - branding.md
          - packages.md
          - writing-personas.md
      - Reference:
          - commands.md
          - hosts.md
          - formats.md
          - settings.md
          - widening.md
          - install-rules.md
          - import-rules.md
          - checks.md
          - site-rules.md
          - package-rules.md
          - systems.md
          - benchmarks.md
          - adding-a-host.md
          - architecture.md
exclude_docs: catalog.png # the README's picture
