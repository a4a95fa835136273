name: Catalog

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

# Runs for main take turns, so a slow build cannot finish after a later one.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  # Where pip installs persona-catalog from.
  TOOL: "."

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
        run: persona-catalog build --catalog personas --out site --base HEAD^1
      - uses: actions/upload-artifact@v7
        with:
          name: site
          path: site
          if-no-files-found: error

  # A Pages site can be public even when its repository is not, and it shows every prompt.
  build:
    if: >-
      github.event_name == 'push' &&
      (github.event.repository.visibility == 'public' || vars.PUBLISH_PRIVATE_CATALOG == 'true')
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
      - uses: actions/configure-pages@v6
        id: pages
      - name: Install
        run: pip install "$TOOL"
      - name: Build
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
        run: persona-catalog build --catalog personas --out site --site-url "$SITE_URL"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
          # For .well-known, from which `skills add` installs.
          include-hidden-files: true

  not-published:
    needs: build
    if: always() && github.event_name == 'push' && needs.build.result == 'skipped'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - name: Say why
        run: >-
          echo "::notice::The site was not published, since this repository is not public and its Pages site may be.
          To publish every prompt there, set the repository variable PUBLISH_PRIVATE_CATALOG to true."

  # The only job that can write runs nothing from the repository.
  deploy:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      # An old run can be started again by hand.
      - name: Is this still the latest commit?
        uses: actions/github-script@v8
        id: latest
        with:
          script: |
            const { data } = await github.rest.git.getRef({ ...context.repo, ref: context.ref.replace("refs/", "") });
            return data.object.sha === context.sha;
      - uses: actions/deploy-pages@v5
        if: steps.latest.outputs.result == 'true'
        id: deploy
