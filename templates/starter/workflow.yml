name: Catalog

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  # Where pip installs persona-catalog from.
  TOOL: "@TOOL@"

jobs:
  preview:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          # A pull request is checked out as a merge commit, whose first parent, HEAD^1, is its base.
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install
        run: pip install "$TOOL"
      - name: Check
        # Add --strict to fail on warnings.
        run: persona-catalog check --catalog personas
      - name: Diff
        # Add --fail-on widening to fail when a persona gets more power.
        run: persona-catalog diff HEAD^1 --catalog personas --limit 1000000 >> "$GITHUB_STEP_SUMMARY"
      - name: Build
        run: persona-catalog build --catalog personas --base HEAD^1
      - uses: actions/upload-artifact@v5
        with:
          name: site
          path: site
          if-no-files-found: error

  build:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/configure-pages@v5
        id: pages
      - name: Install
        run: pip install "$TOOL"
      - name: Build
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
        run: persona-catalog build --catalog personas --site-url "$SITE_URL"
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site

  # The only job that can write runs nothing from the repository.
  deploy:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v4
        id: deploy
