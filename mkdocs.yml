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
      - installing.md
      - workflows.md
      - any-repository.md
      - skills.md
      - config.md
      - importing.md
      - pinning.md
      - team-catalog.md
      - site.md
      - branding.md
      - packages.md
      - writing-personas.md
      - commands.md
      - widening.md
      - formats.md
      - systems.md
      - adding-a-host.md
      - benchmarks.md
      - architecture.md
exclude_docs: catalog.png # the README's picture
