# ./course docs builds this.
site_name: Warp by Warp
site_description: A CUDA course in C that needs no GPU
site_dir: build/site
use_directory_urls: false # So that the site also opens straight from the disk.
hooks: [tools/course/book/site_hooks.py]
plugins: [search]
not_in_nav: /source/
extra_css: [site.css]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Light}

markdown_extensions:
  - md_in_html
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

nav:
  - index.md
  - getting-started.md
  - editors.md
  - updating.md
  - Lessons:
      - 01-vector-add.md
      - 02-timing.md
      - 03-grid-stride.md
      - 04-unified-memory.md
      - 05-reduction.md
      - 06-matrix-multiply.md
      - 07-distance-search.md
      - 08-transpose.md
      - 09-histogram.md
      - 10-scan.md
      - 11-convolution.md
      - 12-streams.md
      - 13-tensor-cores.md
      - 14-fast-search.md
  - Guides: [exercises.md, how-a-gpu-works.md, roofline.md, profiling.md]
  - Look up:
      [errors.md, glossary.md, cheat-sheet.md, commands.md, warpsim.md, vector-files.md, benchmarks.md]
  - Teaching: [instructors.md, grading.md, extending.md]
  - Inside: [architecture.md, testing.md]
