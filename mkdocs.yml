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
